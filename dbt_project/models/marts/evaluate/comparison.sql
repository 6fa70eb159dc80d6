{{ config(tags='comparisons') }}

select
    scenario,
    baseline,
    metric,
    role,
    finding,
    period,
    change,
    change_low,
    change_high,
    difference,
    ci_low,
    ci_high,
    seeds,
    baseline_mean,
    p_value,
    p_adjusted,
    is_established,
    seeds_to_settle
from {{ ref('period_comparison') }}
inner join {{ source('inputs', 'metric_tests') }} using (scenario, metric, period)
order by scenario, metric
