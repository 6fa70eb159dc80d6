select summary.*
from eval.summary
inner join sim.scenarios using (scenario)
inner join eval.metrics using (metric)
order by scenarios.position, metrics.position
