select
    scenario, comparison.baseline, metric, baseline_mean, difference, ci_low, ci_high, comparison.seeds,
    p_value, p_adjusted, is_established,
    coalesce(role = 'primary' and outcome != 'open', false) as decides
from eval.comparison
left join (select scenario, metric, role, outcome from eval.decision_metrics) using (scenario, metric)
inner join sim.scenarios using (scenario)
inner join eval.metrics using (metric)
order by scenarios.position, metrics.position
