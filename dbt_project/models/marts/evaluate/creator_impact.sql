-- A newcomer is someone else on each seed.
with by_seed as (
    select *, watches as value from {{ ref('int_creator_differences') }} where size is distinct from 'new'
),

watches as ({{ mean_over_seeds('by_seed', 'scenario, baseline, creator_id, size, genre') }}),

others as (
    select
        scenario,
        creator_id,
        sum(baseline_watches) / count(*) as baseline_mean,
        sum(exposures) / count(*) as exposure_difference,
        sum(departures) / count(*) as leaving_difference
    from by_seed
    group by all
)

select
    scenario,
    baseline,
    creator_id,
    coalesce(creators.title, channels.title) as title,
    mean as difference,
    ci_low,
    ci_high,
    seeds,
    baseline_mean,
    exposure_difference,
    leaving_difference,
    size,
    genre
from watches
inner join others using (scenario, creator_id)
left join {{ ref('creators') }} as creators using (creator_id)
left join {{ source('clean', 'channels') }} as channels on channels.channel_id = creator_id
order by scenario, creator_id
