with runs as {{ new_runs() }},

windows as (
    select * from runs inner join {{ ref('periods') }} using (run_id)
),

items as (
    select run_id, step, creator_id, genre from {{ source('sim', 'items') }} semi join runs using (run_id)
),

real_rewards as (
    select
        cohort.*,
        interactions_per_item * rate as merit,
        coalesce(joined_at_step > 0, false) as is_newcomer,
        coalesce(if(real_uploads is null, interactions, real_reward * real_uploads), 0) as reward
    from {{ source('sim', 'cohort') }} as cohort
    semi join runs using (run_id)
    left join {{ ref('int_real_creators') }} using (creator_id)
),

-- Size rests on what was known before the run, so no scenario can change who is small.
creators as (
    select
        run_id,
        creator_id,
        merit,
        is_newcomer,
        is_newcomer or reward = 0 or ntile(5) over (partition by run_id, is_newcomer order by reward desc, creator_id) > 1
            as is_small,
        if(is_newcomer, joined_at_step, 1 - tenure_days) as first_upload_step,
        first_item_step,
        departures.step as left_at_step
    from real_rewards
    left join (select run_id, creator_id, min(step) as first_item_step from items group by all) using (run_id, creator_id)
    left join {{ source('sim', 'departures') }} as departures using (run_id, creator_id)
),

received as (
    select
        run_id,
        period,
        creator_id,
        sum(exposures)::bigint as exposures,
        sum(exposures) filter (step < first_upload_step + 30) as exposures_while_new
    from {{ ref('int_item_steps') }}
    inner join windows using (run_id)
    inner join creators using (run_id, creator_id)
    where step between first_step and last_step
    group by all
),

-- A fitted cohort is mostly dormant, and those with nothing to show would hide any change in shares.
ranked as (
    select
        run_id,
        period,
        merit,
        is_small,
        coalesce(exposures, 0) as exposures,
        coalesce(exposures_while_new, 0) as exposures_while_new,
        row_number() over (partition by run_id, period order by coalesce(exposures, 0)) - 1 as below,
        count(*) over (partition by run_id, period) as cohort
    from creators
    inner join windows using (run_id)
    left join received using (run_id, period, creator_id)
    where not is_fitted or first_item_step <= last_step
),

shares as (
    select
        run_id,
        period,
        {{ gini('list_sort(list(exposures))') }} as exposure_gini,
        -- Rounding can take the Gini of equal ratios just below 0.
        abs({{ gini('list_sort(list(exposures / merit) filter (merit > 0))') }}) as exposure_merit_gini,
        -- A creator that straddles the fifth counts in part.
        sum(exposures * least(greatest(cohort - 5 * below, 0), 5)) / nullif(5 * sum(exposures), 0) as worst_off_exposure,
        sum(if(is_small, exposures, 0)) / nullif(sum(exposures), 0) as small_creator_exposure,
        sum(exposures_while_new) / nullif(sum(exposures), 0) as new_creator_exposure
    from ranked
    group by run_id, period
),

totals as (
    select
        run_id,
        period,
        sum(items_made)::double as uploads,
        coalesce(sum(active_creators) / count(*), arg_max(creators_remaining, step)) as active_creators,
        coalesce(sum(new_creators), 0)::double as new_creators,
        arg_max_null(retained_creators, step) as retained_at_end
    from {{ source('sim', 'steps') }}
    inner join windows using (run_id)
    where step between first_step and last_step
    group by run_id, period
),

returned as (
    select distinct run_id, creator_id, true as has_returned
    from items
    inner join creators using (run_id, creator_id)
    where is_newcomer and step between first_upload_step + 1 and first_upload_step + 30
),

staying as (
    select
        run_id,
        period,
        count(*) filter (left_at_step is null or left_at_step > last_step)
            / nullif(count(*) filter (left_at_step is null or left_at_step > warmup_steps), 0) as share_not_left,
        avg(coalesce(has_returned, false)::integer)
            filter (is_newcomer and first_upload_step + 30 between first_step and last_step) as new_creator_survival
    from creators
    inner join windows using (run_id)
    left join returned using (run_id, creator_id)
    group by run_id, period
),

genres_made as (
    select run_id, period, genre, count(*) as n
    from items
    inner join windows using (run_id)
    where step between first_step and last_step
    group by all
),

diversity as ({{ entropy_bits('genres_made', 'run_id, period') }})

select
    windows.run_id,
    period,
    totals.uploads,
    totals.active_creators,
    totals.new_creators,
    new_creator_survival,
    if(is_fitted, retained_at_end / nullif(at_start.retained_creators, 0), share_not_left) as creator_retention,
    exposure_gini,
    exposure_merit_gini,
    worst_off_exposure,
    small_creator_exposure,
    new_creator_exposure,
    diversity.bits as supply_diversity
from windows
left join totals using (run_id, period)
left join shares using (run_id, period)
left join staying using (run_id, period)
left join diversity using (run_id, period)
-- With no warm-up, step 1 is the first count that there is.
left join {{ source('sim', 'steps') }} as at_start
    on at_start.run_id = windows.run_id and at_start.step = greatest(warmup_steps, 1)
