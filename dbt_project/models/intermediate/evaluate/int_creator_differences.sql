-- Each creator's outcome minus its own under the baseline, on the same seed, with its groups.
with paired as (
    select
        ours.scenario,
        scenarios.baseline,
        ours.seed,
        ours.run_id,
        ours.creator_id,
        theirs.watches as baseline_watches,
        ours.watches - theirs.watches as watches,
        ours.exposures - theirs.exposures as exposures,
        (ours.left_at_step is not null)::integer - (theirs.left_at_step is not null)::integer as departures
    from {{ ref('creator_outcomes') }} as ours
    inner join {{ source('sim', 'scenarios') }} as scenarios using (scenario)
    inner join {{ ref('creator_outcomes') }} as theirs
        on theirs.scenario = scenarios.baseline and theirs.seed = ours.seed and theirs.creator_id = ours.creator_id
),

real_tenures as (
    select channel_id as creator_id, date_diff('day', min(published_at), max(max(published_at)) over ()) as days
    from {{ source('clean', 'videos') }}
    where published_at < coalesce({{ sample_setting('cutoff') }}, 'infinity'::date)
    group by channel_id
),

-- The cohort has these traits in the fitted world. The paper world's come from the sample.
described as (
    select
        paired.*,
        coalesce(cohort.genre, sampled.genre, 'unknown') as genre,
        coalesce(tenure_days, real_tenures.days) as days,
        if(real_uploads is null, interactions, coalesce(real_reward, 0) * real_uploads) as reward,
        case when joined_at_step > 0 then 'new' when joined_at_step = 0 and rate = 0 then 'dormant' end as unsized
    from paired
    left join {{ source('sim', 'cohort') }} as cohort using (run_id, creator_id)
    left join {{ ref('int_real_creators') }} as sampled using (creator_id)
    left join real_tenures using (creator_id)
),

sizes as (
    select
        scenario,
        creator_id,
        ['small', 'middle', 'large'][ntile(3) over (partition by scenario order by max(reward), creator_id)] as size
    from described
    where unsized is null
    group by scenario, creator_id
)

select
    * exclude (run_id, days, reward, unsized, size),
    coalesce(unsized, size) as size,
    case
        when unsized = 'new' then 'new'
        when days < 365 then 'under 1 year'
        when days < 3 * 365 then '1 to 3 years'
        when days is not null then 'over 3 years'
        else 'unknown'
    end as tenure
from described
left join sizes using (scenario, creator_id)
