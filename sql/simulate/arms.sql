-- Each arm's metrics for each of its viewers, from the impressions of the test's steps.
with shown as (
    select arm, viewer_id, impressions.step, genre, action = 'watch' as is_watch, seconds
    from impressions
    inner join arms using (viewer_id)
    inner join items using (item_id)
    left join watch_seconds using (creator_id)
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
        sum((is_watch::integer * seconds)::decimal(18, 6))::double / 3600 as hours
    from shown
    group by arm
)

select
    arm,
    viewers,
    unnest(['user_welfare', 'watch_time', 'active_viewers', 'click_rate', 'genre_diversity']) as metric,
    unnest([
        coalesce(watches, 0) / viewers, hours / viewers, coalesce(visits, 0) / viewers / $1, watches / impressions, bits
    ]) as value
from (select arm, count(*) as viewers from arms group by arm)
left join totals using (arm)
left join diversity using (arm)
order by arm, metric
