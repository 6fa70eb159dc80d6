-- Each scenario with a baseline, whether or not its runs finished.
with scenarios_run as (
    select
        scenario,
        bool_or(is_fitted) as is_fitted,
        arg_min(run_id, seed) as first_run_id
    from private.stg_runs
    group by scenario
),

settings as (
    select scenario, list((key, value)) as entries
    from scenarios_run
    inner join sim.run_settings on run_id = first_run_id
    group by scenario
),

unlogged as (
    select scenario, sum(unlogged_impressions) / nullif(sum(impressions), 0) as share
    from sim.steps
    inner join private.stg_runs using (run_id)
    group by scenario
),

crashes as (
    select
        scenario,
        {
            'scenario': scenario,
            'failed': count(*) filter (status = 'failed'),
            'seeds': count(*),
            'error': coalesce(arg_min(reason, seed) filter (status = 'failed'), '')
        } as crash
    from sim.runs
    where is_current
    group by scenario
    having bool_or(status = 'failed')
),

sides as (
    select scenario, is_fitted, entries, share, crash
    from sim.scenarios
    left join scenarios_run using (scenario)
    left join settings using (scenario)
    left join unlogged using (scenario)
    left join crashes using (scenario)
)

select
    scenarios.scenario,
    scenarios.baseline,
    -- A run that did not finish leaves no settings, so its world is taken to be the other side's.
    coalesce(ours.is_fitted, theirs.is_fitted, exists (from sim.world_draws)) as is_fitted,
    coalesce([
        entry[1]
        for entry in list_concat(ours.entries, theirs.entries)
        if not (list_contains(ours.entries, entry) and list_contains(theirs.entries, entry))
            and ours.entries is not null and theirs.entries is not null
    ], []) as changed,
    coalesce(ours.crash, theirs.crash) as crash,
    (select min(sweep) from sim.sweeps where sweeps.scenario = scenarios.scenario) as sweep,
    ours.share as unlogged_share,
    theirs.share as baseline_unlogged_share
from sim.scenarios
inner join sides as ours on ours.scenario = scenarios.scenario
inner join sides as theirs on theirs.scenario = scenarios.baseline
order by position
