select run_id, period, sum(watches) / nullif(sum(exposures), 0) as value
from window_creators
group by all
