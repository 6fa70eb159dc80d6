-- Each scenario with a baseline, whether or not its runs finished.
with scenarios_run as (
    select scenario, min((steps, warmup_steps, viewers)) as size, bool_or(is_fitted) as is_fitted
    from private.stg_runs
    group by scenario
)

select
    scenarios.scenario,
    scenarios.baseline,
    coalesce(ours.is_fitted, false) as is_fitted,
    coalesce(ours.size <> theirs.size, false) as differs_in_size,
    (select min(sweep) from sim.sweeps where sweeps.scenario = scenarios.scenario) as sweep
from sim.scenarios
left join scenarios_run as ours on ours.scenario = scenarios.scenario
left join scenarios_run as theirs on theirs.scenario = scenarios.baseline
where baseline is not null
order by position
