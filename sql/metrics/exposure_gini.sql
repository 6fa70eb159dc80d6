select run_id, period, gini(list_sort(list(exposures))) as value
from window_creators
group by all
