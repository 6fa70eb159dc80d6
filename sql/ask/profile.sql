select profile from sim.agents where run_id = $1 and agent_id = $2 and step <= $3 order by step desc limit 1
