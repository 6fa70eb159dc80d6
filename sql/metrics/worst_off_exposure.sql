with ranked as (
    select
        run_id,
        period,
        exposures,
        row_number() over (partition by run_id, period order by exposures) - 1 as below,
        count(*) over (partition by run_id, period) as cohort
    from window_creators
)

-- A creator that straddles the fifth counts in part.
select run_id, period, sum(exposures * least(greatest(cohort - 5 * below, 0), 5)) / nullif(5 * sum(exposures), 0) as value
from ranked
group by all
