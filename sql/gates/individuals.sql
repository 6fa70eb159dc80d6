with predicted as (
    select
        source,
        condition,
        count(*) as predictions,
        count(*) - count(distinct (person_id, question)) as repeated,
        count(*) filter (not list_contains(options, answer)) as off_the_list,
        count(*) filter (answer is null and fallback_reason is null) as unexplained,
        mode(fallback_reason order by fallback_reason) as reason
    from individuals.predictions
    left join individuals.questions using (source, question)
    group by source, condition
)

select
    predicted.*,
    coalesce(answers, 0) as scored,
    if(model is null, 0, fallbacks / answers) as fallback_share,
    fallbacks,
    model,
    ((accuracy between 0 and 1 and retest between 0 and 1 and coalesce(ci_low <= ci_high, true))
        is not true)::integer as is_out_of_range
from predicted
left join eval.individual_fidelity using (source, condition)
order by source, condition
