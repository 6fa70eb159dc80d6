select ab_test.*
from eval.ab_test
inner join sim.scenarios using (scenario)
inner join eval.metrics using (metric)
order by scenarios.position, metrics.position
