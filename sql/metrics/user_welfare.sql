select run_id, period, sum(watches) as value
from window_creators
group by all
