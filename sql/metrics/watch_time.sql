select run_id, period, list_sum(list(watch_seconds order by step)) / 3600 as value
from window_steps
group by all
