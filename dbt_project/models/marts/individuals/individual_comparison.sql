{{ config(tags='group_scores') }}

with means as (
    select
        source,
        condition,
        baseline,
        {{ exact_sum('accuracy') }} / count(*) as accuracy,
        {{ exact_sum('baseline_accuracy') }} / count(*) as baseline_accuracy,
        count(*) as people,
        sum(answers)::bigint as answers
    from {{ ref('int_paired_scores') }}
    group by source, condition, baseline
)

select
    source,
    condition,
    baseline,
    accuracy,
    baseline_accuracy,
    accuracy - baseline_accuracy as difference,
    ci_low,
    ci_high,
    people,
    answers
from means
inner join {{ source('resampled', 'paired_intervals') }} using (source, condition, baseline)
order by source, condition, baseline
