{{ config(tags='comparisons') }}

select
    scenario,
    partner as baseline,
    metric,
    mean as difference,
    ci_low,
    ci_high,
    seeds,
    partner_mean as baseline_mean,
    p_value,
    p_adjusted,
    is_established,
    seeds_to_settle
from ({{ paired_differences(ref('long_term'), baselines(source('sim', 'scenarios'))) }})
inner join {{ source('inputs', 'metric_tests') }} using (scenario, metric)
order by scenario, metric
