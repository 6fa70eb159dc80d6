select decision_metrics.*
from eval.decision_metrics
inner join eval.metrics using (metric)
order by scenario, role = 'guardrail', position
