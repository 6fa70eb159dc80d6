{{ config(tags='group_scores') }}

with means as (
    select source, condition, attribute, subgroup, {{ fidelity_means() }}
    from {{ ref('person_fidelity') }}
    inner join {{ source('individuals', 'subgroups') }} using (source, person_id)
    group by source, condition, attribute, subgroup
)

select
    source,
    condition,
    attribute,
    subgroup,
    accuracy,
    retest,
    normalised_accuracy,
    normalised_low as ci_low,
    normalised_high as ci_high,
    accuracy_low,
    accuracy_high,
    people,
    answers,
    people >= (select min_subgroup from {{ source('resampled', 'individual_settings') }})
        and coalesce(retest > 0, true) as is_compared
from means
inner join {{ source('resampled', 'score_intervals') }} using (source, condition, attribute, subgroup)
order by source, condition, attribute, subgroup
