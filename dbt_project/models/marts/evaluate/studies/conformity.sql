with runs as ({{ study_runs(ref('stg_runs'), source('sim', 'scenarios'), 'conformity') }}),

scores as (
    select
        run_id,
        step,
        viewer_id,
        answer::integer as score,
        (score <> lag(score) over (partition by run_id, viewer_id order by step))::integer as has_changed
    from {{ source('sim', 'answers') }}
    semi join runs using (run_id)
    where kind = 'score' and answer is not null
),

by_step as (
    select
        run_id,
        step,
        sum(score) / count(*) as mean_score,
        list_stddev_samp(list(score order by score)) as score_spread,
        sum(has_changed) / count(has_changed) as change_share
    from scores
    group by all
),

heard as (
    select run_id, recipient_id as viewer_id, count(distinct sender_id) as contacts
    from {{ source('sim', 'messages') }}
    where kind = 'score'
    group by all
),

viewers as (
    select
        run_id,
        viewer_id,
        coalesce(contacts, 0) as contacts,
        sum(has_changed) / count(has_changed) as change_rate
    from scores
    left join heard using (run_id, viewer_id)
    where has_changed is not null
    group by all
),

changes as (
    select
        run_id,
        list_avg(list(change_rate order by change_rate)) as mean_change_rate,
        if(min(contacts) < max(contacts), regr_slope(change_rate, contacts order by contacts, change_rate), null)
            as change_per_contact
    from viewers
    group by run_id
),

spreads as (
    select
        run_id,
        arg_max(score_spread, step) as spread_at_end,
        spread_at_end - arg_min(score_spread, step) as spread_change
    from by_step
    group by run_id
),

outcomes as (
    select * from spreads left join changes using (run_id)
)

{{ study_rows('outcomes', 'by_step') }}
