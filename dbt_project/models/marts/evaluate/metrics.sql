with conditions_met as (
    select condition
    from {{ ref('stg_runs') }}
    unpivot (holds for condition in (is_fitted, viewers_can_leave))
    where holds
),

genres as (
    select log2(greatest(count(distinct genre), 1)) as most_bits from {{ source('sim', 'items') }}
)

select
    metric,
    label,
    meaning,
    side,
    unit,
    direction,
    low,
    if(unit = 'bits' and side <> 'own', most_bits, high) as high,
    (row_number() over (order by place))::integer as position
from {{ source('inputs', 'declared_metrics') }}
cross join genres
where only_if is null or is_named or only_if in (select condition from conditions_met)
order by place
