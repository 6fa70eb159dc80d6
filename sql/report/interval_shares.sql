select interval_shares.*
from eval.interval_shares
semi join eval.decision_metrics using (scenario, metric)
inner join sim.scenarios using (scenario)
inner join eval.metrics using (metric)
order by scenarios.position, metrics.position, source
