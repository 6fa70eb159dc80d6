{{ config(tags='person_scores') }}

select
    source,
    condition,
    person_id,
    count(*) filter (is_right) / count(*) as accuracy,
    count(*) filter (is_consistent) / nullif(count(is_consistent), 0) as retest,
    count(*) filter (is_right) / nullif(count(*) filter (is_consistent), 0) as normalised_accuracy,
    count(*) as answers,
    count(*) filter (is_fallback) as fallbacks
from {{ ref('int_marked_predictions') }}
group by source, condition, person_id
order by source, condition, person_id
