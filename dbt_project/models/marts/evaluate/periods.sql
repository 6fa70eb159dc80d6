-- In a run of 18 measured steps or fewer, the first two weeks and the last quarter overlap.
with marks as (
    select
        run_id,
        warmup_steps,
        steps,
        least(warmup_steps + 14, steps) as first_ends,
        steps - (steps - warmup_steps + 3) // 4 as middle_ends
    from {{ ref('stg_runs') }}
),

periods as (
    select
        run_id,
        unnest(['all', 'first', 'middle', 'end']) as period,
        unnest([warmup_steps, warmup_steps, first_ends, middle_ends]) + 1 as first_step,
        unnest([steps, first_ends, middle_ends, steps]) as last_step
    from marks
    union all
    select run_id, 'first_' || days, warmup_steps + 1, least(warmup_steps + days, steps)
    from marks
    cross join {{ source('inputs', 'test_lengths') }}
)

select * from periods where first_step <= last_step order by run_id, first_step, period
