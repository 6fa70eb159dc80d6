-- The most promising first: by verdict, then a sweep's choice, then by the primary metric.
-- Those that are not judged follow in the order of the settings, and controls come last.
select decision.*
from eval.decision
inner join sim.scenarios using (scenario)
left join eval.metrics on metric = primary_metric
order by
    is_control,
    not is_judged,
    list_position(['ship', 'open', 'hold'], verdict),
    change is null,
    scenario in (select scenario from sim.sweeps semi join (from eval.sweep_choice where scenario is not null) using (sweep))
        and scenario not in (select scenario from eval.sweep_choice where scenario is not null),
    if(is_judged, change * if(direction = 'higher', -1, 1), 0),
    scenarios.position
