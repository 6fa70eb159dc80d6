-- What each item received in each step. Impressions are by far the largest table, so every model
-- that needs no viewer reads this instead.
with counts as (
    select run_id, step, item_id, count(*) as exposures, count(*) filter (action = 'watch') as watches
    from {{ source('sim', 'impressions') }}
    semi join {{ new_runs() }} using (run_id)
    group by all
)

select
    run_id,
    counts.step,
    counts.step > runs.warmup_steps as is_measured,
    item_id,
    items.creator_id,
    items.genre,
    counts.exposures,
    counts.watches
from counts
inner join {{ new_runs() }} as runs using (run_id)
inner join {{ source('sim', 'items') }} as items using (run_id, item_id)
