-- Each grouping is numbered from 0.
with cells as (
    select
        viewer_id, video_id, slot, part,
        coalesce(shown_at >= $test_from::timestamp, false) as is_late,
        count(*)::double as shown, count(*) filter (clicked)::double as clicks
    from log
    where slot is not null and viewer_id <= $last_viewer
    group by all
)

select
    slot, part, is_late, shown, clicks,
    dense_rank() over (order by video_id) - 1 as video,
    dense_rank() over (order by coalesce(channel_id, video_id)) - 1 as creator,
    dense_rank() over (order by viewer_id) - 1 as viewer,
    dense_rank() over (order by viewer_id, genre) - 1 as "viewer and genre",
    dense_rank() over (order by viewer_id, channel_id) - 1 as "viewer and creator"
from cells
left join (select video_id, channel_id, genre from clean.videos) using (video_id)
order by viewer, video, slot, is_late
