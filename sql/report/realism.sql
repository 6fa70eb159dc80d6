-- Only the scenario under which the world was tuned is meant to be like the data.
from eval.realism
semi join models.world_fit using (scenario)
where "real" is not null or simulated is not null
order by fact
