-- The latest $most impressions of the first viewers, oldest first.
with own as (
    select
        viewers.number as viewers, arms.number as arms, item as items, shown_at, coalesce(slot, -1) as slots, clicked,
        coalesce(watch_seconds, 0)::double as seconds,
        slate_id, if(slate_id is null, shown_at, null) as slate_time,
        shown_at::date - coalesce(published_at::date, min(shown_at::date) over (partition by item)) as ages
    from log
    inner join viewers using (viewer_id)
    inner join arms on name = arm_name
    inner join numbered_items using (video_id)
    inner join clean.videos using (video_id)
    where viewers.number <= $last_viewer and shown_at is not null
    order by shown_at desc, viewers.number, slots, item
    limit $most
)

select
    viewers, items, slots, clicked, seconds, arms,
    shown_at::date - date '1970-01-01' as days,
    greatest(ages, 0) as ages,
    dense_rank() over (order by viewers, slate_id, slate_time) as slates,
    coalesce(shown_at >= $test_from::timestamp, false) as is_late
from own
order by shown_at, viewers, slots, items
