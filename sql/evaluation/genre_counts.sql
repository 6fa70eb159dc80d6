-- In a backtest: items by genre, for each simulated creator that really made some on both sides of the cut-off.
with real_items as (
    select channel_id as creator_id, genre, if(published_at < cutoff, 'earlier', 'later') as side
    from clean.videos, inputs.sample_settings
    where cutoff is not null and published_at is not null
    qualify side = 'later' or items_per_creator >= row_number() over (
        partition by creator_id, side order by published_at desc, video_id
    )
),

scored as (
    select creator_id from real_items group by creator_id having count(distinct side) = 2
)

select null as scenario, null as seed, creator_id, side, genre, count(*) as items
from real_items
semi join scored using (creator_id)
group by all

union all

select scenario, seed, creator_id, 'simulated', genre, count(*)
from sim.items
inner join private.stg_runs using (run_id)
semi join scored using (creator_id)
where step > 0
group by all

order by all
