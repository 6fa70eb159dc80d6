with outcomes as (
    select
        run_id,
        runs.scenario,
        runs.seed,
        sum(watches)::double as user_welfare,
        sum(watches) / nullif(sum(exposures), 0) as click_rate,
        count(*) filter (left_at_step is null)
            / nullif(count(*) filter (left_at_step is null or left_at_step > warmup_steps), 0)
            as creator_retention
    from {{ ref('creator_outcomes') }}
    inner join {{ ref('stg_runs') }} as runs using (run_id)
    group by all
),

relevance as (
    select
        run_id,
        1 - list_sum(list(slate_relevance order by step)) / nullif(list_sum(list(best_relevance order by step)), 0)
            as relevance_lost
    from {{ source('sim', 'steps') }}
    inner join {{ ref('stg_runs') }} using (run_id)
    where step > warmup_steps
    group by run_id
),

audience as (
    select
        run_id,
        coalesce(max(viewers_remaining) filter (step = steps), viewers)
            / nullif(coalesce(max(viewers_remaining) filter (step = warmup_steps), viewers), 0)
            as viewer_retention,
        count(viewers_remaining) > 0 as can_leave
    from {{ source('sim', 'steps') }}
    inner join {{ ref('stg_runs') }} using (run_id)
    group by run_id, viewers
),

wide as (
    select *
    from outcomes
    left join relevance using (run_id)
    left join audience using (run_id)
    left join {{ ref('int_run_fairness') }} using (run_id)
    left join {{ ref('int_run_diversity') }} using (run_id)
)

select run_id, scenario, seed, metric, value
from wide
unpivot include nulls (value for metric in (
    user_welfare, click_rate, relevance_lost, creator_retention, viewer_retention,
    exposure_gini, exposure_merit_gini, worst_off_exposure, genre_diversity, supply_diversity
))
-- Where no viewer can leave, it would only weaken the other tests under Holm's correction.
where metric <> 'viewer_retention' or (select bool_or(can_leave) from audience)
order by scenario, seed, metric
