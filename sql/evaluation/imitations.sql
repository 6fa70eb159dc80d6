-- The candidates whose ranker is `logged` while their baseline's is not, or the other way round.
with rankers as (
    select scenario, bool_or(value = 'logged') as is_logged
    from sim.run_settings
    inner join private.stg_runs using (run_id)
    where key = 'ranker'
    group by scenario
)

select
    scenarios.scenario,
    (select coalesce(max(abs(imitated / nullif(logged, 0) - 1)), 0) from eval.logged_likeness where fact = 'click_rate') as gap
from sim.scenarios
inner join rankers as ours on ours.scenario = scenarios.scenario
inner join rankers as theirs on theirs.scenario = scenarios.baseline
where ours.is_logged <> theirs.is_logged
