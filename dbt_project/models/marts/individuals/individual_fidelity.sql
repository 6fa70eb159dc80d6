{{ config(tags='group_scores') }}

with means as (
    select source, condition, {{ fidelity_means() }}, sum(fallbacks)::bigint as fallbacks
    from {{ ref('person_fidelity') }}
    group by source, condition
),

models as (
    select source, condition, max(model) as model, count(distinct question) as questions
    from {{ ref('int_marked_predictions') }}
    group by source, condition
),

against_majority as (
    select * from {{ ref('individual_comparison') }} where baseline = 'majority'
),

intervals as (
    select * from {{ source('resampled', 'score_intervals') }} where attribute is null
)

select
    source,
    condition,
    means.accuracy,
    retest,
    normalised_accuracy,
    normalised_low as ci_low,
    normalised_high as ci_high,
    accuracy_low,
    accuracy_high,
    retest_low,
    retest_high,
    coalesce(baseline_accuracy, means.accuracy) as majority_accuracy,
    means.people,
    questions,
    means.answers,
    means.answers < max(means.answers) over (partition by source) as is_subset,
    fallbacks,
    model
from means
inner join models using (source, condition)
inner join intervals using (source, condition)
left join against_majority using (source, condition)
order by source, condition
