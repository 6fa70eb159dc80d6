select distinct metric, direction, margin, -margin as opposite, (margin * if(direction = 'higher', 1, -1) > 0)::integer as asks_a_gain
from eval.decision_metrics
inner join eval.metrics using (metric)
where role = 'guardrail'
order by metric
