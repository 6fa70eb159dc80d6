-- Which differences from the baseline are more than chance, and how large are they?
select
    scenario,
    baseline,
    metric,
    round(difference, 3) as difference,
    round(100 * difference / nullif(baseline_mean, 0), 1) as percent,
    case
        when is_established then if(difference > 0, 'higher', 'lower')
        when seeds = 1 then 'one seed'
        when ci_low = 0 and ci_high = 0 then 'identical'
        else 'open'
    end as verdict,
    seeds_to_settle
from eval.comparison
order by scenario, metric
