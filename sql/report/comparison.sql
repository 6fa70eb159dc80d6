select
    scenario, comparison.baseline, metric, role, finding, period, comparison.seeds, is_established,
    baseline_mean, baseline_mean + difference as mean, change, change_low as ci_low, change_high as ci_high
from eval.comparison
inner join sim.scenarios using (scenario)
inner join eval.metrics using (metric)
order by scenarios.position, list_position(['primary', 'guardrail'], role) nulls last, metrics.position
