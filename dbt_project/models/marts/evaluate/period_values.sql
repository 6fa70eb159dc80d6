with built_in as (
    select run_id, period, metric, value
    from (
        select run_id, period, columns(* exclude (run_id, period))::double
        from {{ ref('viewer_metrics') }}
        inner join {{ ref('creator_metrics') }} using (run_id, period)
    )
    unpivot include nulls (value for metric in (columns(* exclude (run_id, period))))
),

measured as (
    select * from built_in
    union all by name
    select * from {{ source('inputs', 'own_metric_values') }}
)

select run_id, scenario, seed, period, metric, value
from measured
semi join {{ ref('metrics') }} using (metric)
inner join {{ ref('stg_runs') }} using (run_id)
inner join {{ ref('periods') }} using (run_id, period)
order by scenario, seed, metric, first_step, period
