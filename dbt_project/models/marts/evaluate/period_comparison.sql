with by_period as (
    select scenario, seed, {'name': metric, 'period': period} as metric, value from {{ ref('period_values') }}
)

select
    scenario,
    partner as baseline,
    metric.name as metric,
    metric.period as period,
    mean as difference,
    ci_low,
    ci_high,
    seeds,
    partner_mean as baseline_mean
from ({{ paired_differences('by_period', baselines(source('sim', 'scenarios'))) }})
order by 1, 3, list_position(['all', 'first', 'middle', 'end'], period)
