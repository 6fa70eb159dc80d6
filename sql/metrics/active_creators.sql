select run_id, period, arg_max(coalesce(active_creators, creators_remaining), step) as value
from window_steps
group by all
