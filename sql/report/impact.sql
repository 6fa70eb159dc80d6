select scenario, coalesce(title, creator_id) as title, baseline_mean, difference, ci_low, ci_high
from eval.creator_impact
inner join sim.scenarios using (scenario)
order by position, difference, creator_id
