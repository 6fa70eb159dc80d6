select run_id, scenario, seed, metric, value
from {{ ref('period_values') }}
where period = 'all'
order by scenario, seed, metric
