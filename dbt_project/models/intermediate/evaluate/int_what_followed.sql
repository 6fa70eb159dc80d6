-- In a backtest, each fitted run beside as many days of what really followed the cut-off.
with videos as (
    select channel_id as creator_id, published_at::date - {{ sample_setting('cutoff') }} + 1 as step
    from {{ source('clean', 'videos') }}
    -- An old channel whose videos here all follow the cut-off is no newcomer, and was not simulated.
    qualify is_history_partial is not true or min(step) over (partition by channel_id) <= 0
),

runs as (
    select run_id, steps
    from {{ ref('stg_runs') }}
    where is_fitted and steps <= (select max(step) from videos)
),

known as (
    select distinct creator_id from videos where step <= 0
),

cohorts as (
    select run_id, creator_id, joined_at_step > 0 as is_new
    from {{ source('sim', 'cohort') }}
    semi join runs using (run_id)
),

-- A part of the platform cannot be set beside the whole one's future.
whole_runs as (
    select runs.*
    from runs
    where (select count(*) from cohorts where cohorts.run_id = runs.run_id and not is_new) = (select count(*) from known)
),

uploads as (
    select run_id, true as is_real, creator_id, creator_id not in (from known) as is_new
    from whole_runs
    inner join videos on videos.step between 1 and whole_runs.steps
    union all
    select run_id, false, creator_id, is_new
    from {{ source('sim', 'items') }}
    semi join whole_runs using (run_id)
    inner join cohorts using (run_id, creator_id)
    where step > 0
),

counts as (
    select
        run_id,
        is_real,
        count(*) as uploads_after_cutoff,
        count(distinct creator_id) filter (not is_new) as returning_creators_after_cutoff,
        count(distinct creator_id) filter (is_new) as newcomers_after_cutoff
    from uploads
    group by all
)

select
    run_id,
    fact,
    coalesce(sum(value) filter (is_real), 0)::double as "real",
    coalesce(sum(value) filter (not is_real), 0)::double as simulated
from counts
unpivot (value for fact in (uploads_after_cutoff, returning_creators_after_cutoff, newcomers_after_cutoff))
group by all
