select distinct scenario, key, value
from sim.run_settings
inner join sim.runs using (run_id)
where is_current
order by all
