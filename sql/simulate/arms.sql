-- Each arm's metrics, from the impressions of the test's $1 steps. A total is for each of its viewers.
-- The arms share their creators, so of those a test can see only how each arm's exposures were shared.
-- The definitions are those of the dbt models viewer_metrics and creator_metrics.
with shown as (
    select arm, viewer_id, impressions.step, creator_id, genre, action = 'watch' as is_watch, watch_seconds
    from impressions
    inner join arms using (viewer_id)
    inner join items using (item_id)
),

genre_shares as (
    select arm, viewer_id, count(*) / sum(count(*)) over (partition by viewer_id) as share
    from shown
    group by arm, viewer_id, genre
),

-- Sums are of decimals, since one of floats would depend on the number of cores.
diversity as (
    select arm, sum((-share * log2(share))::decimal(18, 14))::double / count(distinct viewer_id) as bits
    from genre_shares
    group by arm
),

totals as (
    select
        arm,
        count(*) as impressions,
        count(*) filter (is_watch) as watches,
        count(distinct (viewer_id, step)) as visits,
        sum(watch_seconds::decimal(18, 6))::double / 3600 as hours
    from shown
    group by arm
),

real_rewards as (
    select
        cohort.*,
        coalesce(joined_at_step > 0, false) as is_newcomer,
        coalesce(if(real_uploads is null, interactions, real_reward * real_uploads), 0) as reward
    from cohort
    left join (select creator_id, count(*) as interactions from small_youtube.interactions group by all) using (creator_id)
),

creators as (
    select
        creator_id,
        is_newcomer or reward = 0 or ntile(5) over (partition by is_newcomer order by reward desc, creator_id) > 1 as is_small,
        if(is_newcomer, joined_at_step, 1 - tenure_days) as first_upload_step
    from real_rewards
    qualify joined_at_step is null or creator_id in (select creator_id from items)
),

received as (
    select
        arm,
        creator_id,
        is_small,
        count(step) as exposures,
        count(step) filter (step < first_upload_step + 30) as exposures_while_new
    from creators
    cross join (select distinct arm from arms)
    left join shown using (arm, creator_id)
    group by all
),

ranked as (
    select
        *,
        row_number() over (partition by arm order by exposures) - 1 as below,
        count(*) over (partition by arm) as cohort
    from received
),

shares as (
    select
        arm,
        sum(exposures * (2 * below + 1 - cohort)) / nullif(sum(exposures * cohort), 0) as gini,
        sum(exposures * least(greatest(cohort - 5 * below, 0), 5)) / nullif(5 * sum(exposures), 0) as worst_off,
        sum(if(is_small, exposures, 0)) / nullif(sum(exposures), 0) as to_small,
        sum(exposures_while_new) / nullif(sum(exposures), 0) as to_new
    from ranked
    group by arm
),

wide as (
    select
        arm,
        viewers,
        coalesce(watches, 0) / viewers as user_welfare,
        hours / viewers as watch_time,
        coalesce(visits, 0) / viewers / $1 as active_viewers,
        watches / impressions as click_rate,
        bits as genre_diversity,
        gini as exposure_gini,
        worst_off as worst_off_exposure,
        to_small as small_creator_exposure,
        to_new as new_creator_exposure
    from (select arm, count(*) as viewers from arms group by arm)
    left join totals using (arm)
    left join diversity using (arm)
    left join shares using (arm)
)

select arm, viewers, metric, value
from wide
unpivot include nulls (value for metric in (columns(* exclude (arm, viewers))))
order by arm, metric
