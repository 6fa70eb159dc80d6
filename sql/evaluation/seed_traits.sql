-- What each seed of the fitted world drew, and two summaries of its real creators.
with cohorts as (
    select
        run_id,
        sum(rate::decimal(18, 9))::double as cohort_uploads,
        ln(1 + sum((rate * coalesce(real_reward, 0))::decimal(30, 6))::double) as cohort_reward
    from sim.cohort
    where joined_at_step = 0
    group by run_id
),

traits as (
    select run_id, parameter, value from sim.world_draws
    union all
    select run_id, parameter, value from cohorts unpivot (value for parameter in (cohort_uploads, cohort_reward))
)

select scenario, parameter, seed, value
from traits
inner join private.stg_runs using (run_id)
order by all
