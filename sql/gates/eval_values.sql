with measured as (
    -- Sums of floats round, so a bound has some slack.
    select scenario, metric, value, low - 1e-6 as low, high + 1e-6 as high
    from eval.long_term
    inner join eval.metrics using (metric)
    -- The paper world has no watch time, and a short run no newcomer of 30 days. A verdict that needs one says so.
    where metric not in ('watch_time', 'new_creator_survival') or value is not null
    union all
    select scenario, metric || ' (' || period || ')', value, low - 1e-6, high + 1e-6
    from eval.period_values
    inner join eval.metrics using (metric)
    where period <> 'all' and value is not null
    union all
    select scenario, 'preference_js', preference_js, 0, 1 from eval.creator_alignment
    union all
    select scenario, 'diversity_js', diversity_js, 0, 1 from eval.creator_alignment
    union all
    select scenario, 'exploit_share', exploit_share, 0, 1 from eval.exploit_by_reward
    union all
    select scenario, 'the sum of simulated_share', sum(simulated_share), 0.999999, 1.000001
    from eval.viewer_genres group by scenario
    union all
    select viewer_model, unnest(['accuracy', 'recall', 'f1', 'auc']), unnest([accuracy, recall, f1, auc]), 0, 1
    from eval.viewer_alignment
    union all
    select scenario, 'offline ' || metric, value, 0, 1 + 1e-9 from eval.offline
    union all
    select predictor, 'log_loss', log_loss, 0, 100 from eval.next_genre
    union all
    select scenario, 'the difference in ' || metric, difference, ci_low, ci_high from eval.comparison
    union all
    select scenario, 'p_adjusted for ' || metric, p_adjusted, greatest(p_value, 0), 1 from eval.comparison
    where seeds > 1 and role <> 'guardrail'
    union all
    select scenario, 'the difference for ' || label, difference, ci_low, ci_high from eval.group_impact
    union all
    select scenario, 'the count of creators outside their intervals', count(*) filter (difference not between ci_low and ci_high), 0, 0
    from eval.creator_impact group by scenario
    union all
    select scenario, 'the exposure curve at ' || creator_share, mean, 0, creator_share + 1e-9 from eval.exposure_curve
)

select distinct
    * replace (round(low, 5) + 0 as low, round(high, 5) as high),
    coalesce(value < measured.low or value > measured.high, false)::integer as is_out_of_range,
    (value is null)::integer as is_undefined
from measured
order by all
