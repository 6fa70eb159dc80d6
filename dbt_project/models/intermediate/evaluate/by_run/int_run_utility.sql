with ages as (
    select run_id, value::integer as max_item_age
    from {{ source('sim', 'run_settings') }}
    where key = 'simulation.max_item_age'
),

watches as (
    select run_id, item_id, sum(watches) as watches
    from {{ ref('int_item_steps') }}
    semi join {{ new_runs() }} using (run_id)
    group by all
),

utilities as (
    select run_id, watches / (least(max_item_age, steps - step) + 1) as utility
    from {{ source('sim', 'items') }}
    inner join {{ new_runs() }} using (run_id)
    inner join ages using (run_id)
    inner join watches using (run_id, item_id)
    where step > warmup_steps
)

select run_id, scenario, seed, coalesce(list_sum(list(utility order by utility)), 0) as utility
from {{ new_runs() }}
left join utilities using (run_id)
group by all
