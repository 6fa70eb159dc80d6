-- For each scenario, metric and window of days, its values and its baseline's on the seeds that both have.
with runs as (
    from private.stg_runs
    where scenario in (select unnest([scenario, baseline]) from sim.scenarios where baseline is not null)
),

-- A single day is mostly noise, so a window is the week up to its day. After four weeks they do not overlap.
windows as (
    select run_id, is_fitted, warmup_steps, greatest(last_day - 6, 1) as first_day, last_day
    from (select *, unnest(range(1, steps - warmup_steps + 1)) as last_day from runs)
    where last_day <= 28 or last_day % 7 = 0 or last_day = steps - warmup_steps
),

days as (
    select run_id, last_day, warmup_steps + unnest(range(first_day, last_day + 1)) as step from windows
),

-- Ordered sums give the same figures on any number of threads.
totals as (
    select
        run_id,
        last_day,
        avg(coalesce(expected_watches, watches) order by step) as user_welfare,
        sum(coalesce(expected_watches, watches) order by step) / nullif(sum(impressions), 0) as click_rate,
        avg(watch_seconds order by step) / 3600 as watch_time,
        avg(active_viewers) as active_viewers,
        avg(items_made) as uploads,
        avg(coalesce(active_creators, creators_remaining)) as active_creators,
        arg_max(coalesce(retained_creators, creators_remaining), step) as retained
    from sim.steps
    inner join days using (run_id, step)
    group by run_id, last_day
),

first_items as (
    select run_id, min(step) as first_step from sim.items semi join runs using (run_id) group by run_id, creator_id
),

-- As in creator_metrics, a fitted cohort leaves out those with nothing to show.
cohorts as (
    select run_id, last_day, count(*) as creators
    from windows inner join first_items using (run_id)
    where is_fitted and first_step <= warmup_steps + last_day
    group by all
    union all
    select run_id, last_day, count(*) from windows inner join sim.cohort using (run_id) where not is_fitted group by all
),

received as (
    select run_id, last_day, sum(exposures)::bigint as exposures
    from private.int_item_steps
    inner join days using (run_id, step)
    group by run_id, last_day, creator_id
),

concentration as (
    select run_id, last_day, sum((creators + 1 - 2 * place) * exposures) / (creators * sum(exposures)) as exposure_gini
    from (select *, row_number() over (partition by run_id, last_day order by exposures desc) as place from received)
    inner join cohorts using (run_id, last_day)
    group by run_id, last_day, creators
),

at_start as (
    select run_id, coalesce(retained_creators, creators_remaining) as creators
    from sim.steps inner join runs using (run_id)
    where step = greatest(warmup_steps, 1)
),

daily as (
    unpivot (
        select
            run_id, first_day, last_day, user_welfare, click_rate, watch_time, active_viewers, uploads, active_creators,
            retained / nullif(at_start.creators, 0) as creator_retention, exposure_gini
        from windows
        inner join totals using (run_id, last_day)
        left join concentration using (run_id, last_day)
        left join at_start using (run_id)
    ) on columns(* exclude (run_id, first_day, last_day)) into name metric value value
),

by_period as (
    select run_id, first_step - warmup_steps as first_day, last_step - warmup_steps as last_day, metric, value
    from eval.period_values
    inner join eval.periods using (run_id, period)
    inner join runs using (run_id)
    where period in ('first', 'middle', 'end') and value is not null
        and metric in (select metric from eval.decision_metrics except select metric from daily)
),

results as (
    select scenario, seed, metric, first_day, last_day, value
    from (from daily union by name from by_period)
    semi join eval.metrics using (metric)
    inner join runs using (run_id)
)

select
    ours.scenario,
    scenarios.baseline,
    metric,
    first_day,
    last_day,
    list(seed order by seed) as seeds,
    list(ours.value order by seed) as ours,
    list(theirs.value order by seed) as theirs
from results as ours
inner join results as theirs using (seed, metric, first_day, last_day)
inner join sim.scenarios on scenarios.scenario = ours.scenario and scenarios.baseline = theirs.scenario
group by ours.scenario, scenarios.baseline, metric, first_day, last_day, position
order by position, metric, last_day, first_day
