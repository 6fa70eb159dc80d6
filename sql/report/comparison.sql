select
    scenario, comparison.baseline, metric, baseline_mean, difference, ci_low, ci_high, comparison.seeds,
    p_value, p_adjusted, is_established
from eval.comparison
inner join sim.scenarios using (scenario)
inner join eval.metrics using (metric)
order by scenarios.position, metrics.position
