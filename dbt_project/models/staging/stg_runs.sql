{{ config(tags='evaluate') }}

-- The only runs that are evaluated: finished, on today's data and settings.
select
    run_id,
    scenario,
    seed,
    steps,
    warmup_steps,
    viewers,
    run_id in (
        select run_id from {{ source('sim', 'run_settings') }} where key = 'simulation.world' and value = 'fitted'
    ) as is_fitted,
    run_id in (select run_id from {{ source('sim', 'steps') }} where viewers_remaining is not null) as viewers_can_leave
from {{ source('sim', 'runs') }}
where is_current and status = 'finished'
