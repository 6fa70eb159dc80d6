{{ config(tags='comparisons') }}

with outcomes as (
    select * from {{ ref('int_study_values') }} where step is null
)

select
    study,
    scenario,
    partner as baseline,
    metric,
    mean as difference,
    ci_low,
    ci_high,
    tested.seeds,
    partner_mean as baseline_mean,
    p_value,
    p_adjusted,
    is_established
from ({{ paired_differences('outcomes', baselines(source('sim', 'scenarios'))) }}) as tested
inner join {{ source('inputs', 'study_tests') }} using (scenario, metric)
inner join {{ source('sim', 'scenarios') }} using (scenario)
order by study, scenario, metric
