{{ config(tags='evaluate') }}

-- The only runs that are evaluated: finished, on today's data and settings.
select run_id, scenario, seed, steps, warmup_steps, viewers
from {{ source('sim', 'runs') }}
where is_current and status = 'finished'
