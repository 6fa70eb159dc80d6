with sources as (
    select source, count(second_answer) > 0 as has_retest from individuals.answers group by source
),

predicted as (
    select
        source,
        condition,
        count(*) as predictions,
        count(*) filter (
            kind = 'choice' and origin <> 'new' and (second_answer is not null or not has_retest)
        ) as choices,
        count(*) filter (kind = 'number' and answer is not null) as numbers,
        count(*) - count(distinct (person_id, question)) as repeated,
        count(*) filter (
            if(
                kind = 'number',
                round(value, 6) not between round(low, 6) and round(high, 6),
                not list_contains(options, answer)
            )
        ) as off_the_list,
        count(*) filter (answer is null and fallback_reason is null) as unexplained,
        count(fallback_reason) as fallbacks,
        max(model) as model,
        mode(fallback_reason order by fallback_reason) as reason
    from individuals.predictions
    left join individuals.questions using (source, question)
    left join individuals.answers using (source, person_id, question)
    left join sources using (source)
    group by source, condition
),

constructs as (
    select
        'panel' as source,
        condition,
        sum(people) as numbers_scored,
        bool_or(abs(correlation) > 1 or mean_absolute_error < 0 or ci_low > ci_high) as is_wrong
    from eval.construct_fidelity
    group by condition
)

select
    predicted.*,
    choices + numbers as due,
    (coalesce(answers, 0) + coalesce(numbers_scored, 0))::bigint as scored,
    if(predicted.model is null, 0, predicted.fallbacks / predictions) as fallback_share,
    coalesce(
        accuracy not between 0 and 1 or retest not between 0 and 1 or ci_low > ci_high or is_wrong,
        false
    )::integer as is_out_of_range
from predicted
left join eval.individual_fidelity using (source, condition)
left join constructs using (source, condition)
order by source, condition
