select study, scenario, baseline, fork_at, coalesce(any_value(sweep), '') as sweep
from sim.scenarios
left join sim.sweeps using (scenario)
where study is not null
group by study, scenario, baseline, fork_at, scenarios.position
order by scenarios.position
