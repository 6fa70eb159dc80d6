{{ config(tags='group_scores') }}

with scores as (
    unpivot (select * from {{ ref('subgroup_fidelity') }} where is_compared)
    on accuracy, normalised_accuracy into name metric value score
),

extremes as (
    select
        source,
        condition,
        attribute,
        metric,
        max(score) - min(score) as parity_difference,
        first(subgroup order by score desc, subgroup) as best_subgroup,
        first(subgroup order by score, subgroup desc) as worst_subgroup,
        count(*) as subgroups,
        min(people) as fewest_people,
        sum(people)::bigint as people
    from scores
    group by source, condition, attribute, metric
)

select
    source,
    condition,
    attribute,
    metric,
    parity_difference,
    ci_low,
    ci_high,
    chance_difference,
    p_value,
    best_subgroup,
    worst_subgroup,
    subgroups,
    fewest_people,
    people
from extremes
inner join {{ source('resampled', 'parity_tests') }} using (source, condition, attribute, metric)
order by source, condition, attribute, metric
