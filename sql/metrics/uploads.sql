select run_id, period, sum(items_made) as value
from window_steps
group by all
