-- The share of a run's exposure that its least-exposed creators get, at every fiftieth of the cohort.
with ranked as (
    select
        run_id,
        scenario,
        seed,
        exposures,
        row_number() over (partition by run_id order by exposures) - 1 as below,
        count(*) over (partition by run_id) as cohort
    from {{ ref('creator_outcomes') }}
    semi join {{ new_runs() }} using (run_id)
)

select
    run_id,
    scenario,
    seed,
    fiftieths / 50 as creator_share,
    -- A creator that straddles the point counts in part.
    sum(exposures * least(greatest(fiftieths * cohort - 50 * below, 0), 50)) / nullif(50 * sum(exposures), 0) as value
from ranked
cross join range(51) as points (fiftieths)
group by all
