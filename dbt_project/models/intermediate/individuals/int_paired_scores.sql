-- Each person under two conditions, on only the questions that both were put.
select
    source,
    own.condition,
    other.condition as baseline,
    person_id,
    count(*) as answers,
    count(*) filter (own.is_right) / count(*) as accuracy,
    count(*) filter (other.is_right) / count(*) as baseline_accuracy
from {{ ref('int_marked_predictions') }} as own
inner join {{ ref('int_marked_predictions') }} as other using (source, person_id, question)
where own.condition not in (other.condition, 'majority')
    and (
        other.condition = 'majority'
        or (own.model is not null and other.condition in ('fitted', 'demographics', 'other_person'))
    )
group by source, own.condition, other.condition, person_id
