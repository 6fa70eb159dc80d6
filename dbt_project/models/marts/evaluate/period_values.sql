-- Python runs each file of sql/metrics/ on these tables, between two runs of dbt.
-- depends_on: {{ ref('creator_outcomes') }} {{ ref('int_item_steps') }} {{ ref('int_real_creators') }}
select run_id, scenario, seed, period, metric, value
from {{ source('inputs', 'metric_values') }}
inner join {{ ref('stg_runs') }} using (run_id)
inner join {{ ref('periods') }} using (run_id, period)
order by scenario, seed, metric, first_step, period
