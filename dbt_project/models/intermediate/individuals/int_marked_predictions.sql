{{ config(materialized='view') }}

-- Choices only. Where a source has two waves, an answer counts only if it was given in both.
with sources as (
    select source, count(second_answer) > 0 as has_retest
    from {{ source('individuals', 'answers') }}
    group by source
)

select
    source,
    condition,
    person_id,
    question,
    predictions.model,
    coalesce(predictions.answer = answers.first_answer, false) as is_right,
    answers.first_answer = answers.second_answer as is_consistent,
    predictions.fallback_reason is not null as is_fallback
from {{ source('individuals', 'predictions') }} as predictions
inner join {{ source('individuals', 'answers') }} as answers using (source, person_id, question)
inner join {{ source('individuals', 'questions') }} as questions using (source, question)
inner join sources using (source)
where questions.kind = 'choice' and (answers.second_answer is not null or not has_retest)
