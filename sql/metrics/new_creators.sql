select run_id, period, coalesce(sum(new_creators), 0) as value
from window_steps
group by all
