-- Which differences from the baseline are more than chance, and how large are they?
select
    scenario,
    baseline,
    metric,
    role,
    round(difference, 3) as difference,
    round(100 * change, 1) as percent,
    finding
from eval.comparison
order by scenario, role = 'exploratory', metric
