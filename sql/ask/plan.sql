select
    coalesce(arg_max(text, step) filter (kind <> 'refinement'), '') as plan,
    coalesce(any_value(text) filter (kind = 'refinement' and step = $3), '') as today
from sim.plans
where run_id = $1 and agent_id = $2 and step <= $3
