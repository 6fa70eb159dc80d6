-- The metrics that verdicts rest on, and any other whose difference reaches 0.
select tipping_points.*
from eval.tipping_points
inner join sim.scenarios using (scenario)
inner join eval.metrics using (metric)
left join (select distinct scenario, metric, true as decides from eval.decision_metrics) using (scenario, metric)
qualify decides or count(tipping_points.value) over (partition by scenario, metric) > 0
order by scenarios.position, metrics.position, margin nulls first, parameter
