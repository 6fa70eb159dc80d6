select run_id, period, sum(active_viewers) / count(*) as value
from window_steps
group by all
