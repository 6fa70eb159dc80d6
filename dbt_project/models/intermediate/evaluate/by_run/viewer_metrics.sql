with windows as (
    select * from {{ new_runs() }} inner join {{ ref('periods') }} using (run_id)
),

-- Expected watches have the mean of the drawn ones, and less noise.
totals as (
    select
        run_id,
        period,
        {{ sum_by_step('coalesce(expected_watches, watches)') }} as watches,
        sum(impressions) as impressions,
        {{ sum_by_step('watch_seconds') }} as watch_seconds,
        sum(active_viewers) / count(*) as active_viewers,
        {{ sum_by_step('slate_relevance') }} as slate_relevance,
        {{ sum_by_step('best_relevance') }} as best_relevance,
        arg_max_null(viewers_remaining, step) as viewers_at_end
    from {{ source('sim', 'steps') }}
    inner join windows using (run_id)
    where step between first_step and last_step
    group by run_id, period
),

genres_shown as (
    select run_id, period, viewer_id, genre, count(*) as n
    from {{ source('sim', 'impressions') }} as impressions
    inner join windows using (run_id)
    inner join {{ source('sim', 'items') }} using (run_id, item_id)
    where impressions.step between first_step and last_step
    group by all
),

diversity as (
    select run_id, period, {{ exact_sum('bits') }} / count(*) as bits
    from ({{ entropy_bits('genres_shown', 'run_id, period, viewer_id') }})
    group by run_id, period
)

select
    windows.run_id,
    period,
    totals.watches as user_welfare,
    totals.watch_seconds / 3600 as watch_time,
    totals.active_viewers,
    totals.watches / nullif(totals.impressions, 0) as click_rate,
    diversity.bits as genre_diversity,
    coalesce(viewers_at_end, viewers) / nullif(coalesce(at_start.viewers_remaining, viewers), 0) as viewer_retention,
    1 - totals.slate_relevance / nullif(totals.best_relevance, 0) as relevance_lost
from windows
left join totals using (run_id, period)
left join diversity using (run_id, period)
left join {{ source('sim', 'steps') }} as at_start on at_start.run_id = windows.run_id and at_start.step = warmup_steps
