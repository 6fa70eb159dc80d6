-- Seeds that failed alike are named together.
select
    scenario,
    if(count(*) = 1, 'seed ', 'seeds ') || string_agg(seed, ', ' order by seed) as seeds,
    count(*) as runs,
    status,
    coalesce(reason, '') as reason
from sim.runs
inner join sim.scenarios using (scenario)
where is_current and status <> 'finished'
group by position, scenario, status, runs.reason
order by position, min(seed)
