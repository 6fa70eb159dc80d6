-- Which differences from the baseline are more than chance, and how large are they?
select
    scenario,
    comparison.baseline,
    metric,
    round(difference, 3) as difference,
    round(100 * change, 1) as percent,
    case
        when is_established then if(coalesce(change, difference) > 0, 'higher', 'lower')
        when comparison.seeds = 1 then 'one seed'
        when comparison.ci_low = 0 and comparison.ci_high = 0 then 'identical'
        else 'open'
    end as verdict,
    seeds_to_settle
from eval.comparison
inner join eval.changes using (scenario, metric)
where period = 'all'
order by scenario, metric
