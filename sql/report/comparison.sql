select
    scenario, comparison.baseline, metric, comparison.baseline_mean, difference, comparison.ci_low, comparison.ci_high,
    comparison.seeds, comparison.p_value, p_adjusted, is_established,
    change, changes.ci_low as change_low, changes.ci_high as change_high
from eval.comparison
left join (from eval.changes where period = 'all') as changes using (scenario, metric)
inner join sim.scenarios using (scenario)
inner join eval.metrics using (metric)
order by scenarios.position, metrics.position
