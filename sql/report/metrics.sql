select
    metric, label, meaning, side, unit, direction,
    if(unit in ('count', 'hours') or (from eval.summary s select max(abs(mean)) where s.metric = metrics.metric) >= 1000, 0, 3)
        as decimals
from eval.metrics
order by position
