{{ config(materialized='view') }}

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
