with sizes as (
    -- By the first seed, since in the fitted world each has newcomers of its own.
    select scenario, (steps, warmup_steps, creators, viewers) as size from sim.runs where is_current and seed = 0
)

select
    scenarios.scenario,
    scenarios.baseline,
    -- More seeds are no cure for a run that failed, so that is named instead.
    failures.failure,
    (failures.failure is not null)::integer as has_failure,
    (
        failures.failure is null
        and not exists (from eval.comparison where comparison.scenario = scenarios.scenario and seeds > 1)
    )::integer as lacks_interval,
    (ours.size <> theirs.size)::integer as differs_in_size
from sim.scenarios
inner join sizes as ours on ours.scenario = scenarios.scenario
inner join sizes as theirs on theirs.scenario = scenarios.baseline
cross join lateral (
    select min(format('{}, seed {}, failed: {}', runs.scenario, runs.seed, runs.reason)) as failure
    from sim.runs
    where is_current and status = 'failed' and runs.scenario in (scenarios.scenario, scenarios.baseline)
) as failures
order by position
