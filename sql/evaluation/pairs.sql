-- For each scenario and metric, its values and its baseline's on the seeds that both have.
with results as (
    select scenario, seed, metric, value from ({results}) where value is not null
)

select
    ours.scenario,
    scenarios.baseline,
    ours.metric,
    list(ours.seed order by ours.seed) as seeds,
    list(ours.value order by ours.seed) as ours,
    list(theirs.value order by ours.seed) as theirs
from results as ours
inner join sim.scenarios using (scenario)
inner join results as theirs on theirs.scenario = scenarios.baseline and theirs.seed = ours.seed and theirs.metric = ours.metric
group by ours.scenario, scenarios.baseline, ours.metric, position
order by position, ours.metric
