select
    metric, label, meaning, side, unit, direction,
    case
        when unit = 'count' or (select max(abs(mean)) from eval.summary where summary.metric = metrics.metric) >= 1000 then 0
        when unit = 'hours' then 1
        else 3
    end as decimals
from eval.metrics
order by position
