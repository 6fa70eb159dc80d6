-- Each grouping is numbered from 0.
with cells as (
    select
        number, video_id, slot, part,
        floor(2 * log2(1 + greatest(shown_at::date - published_at::date, 0))) as age_band,
        coalesce(shown_at >= $test_from::timestamp, false) as is_late,
        count(*)::double as shown, count(*) filter (clicked)::double as clicks
    from log
    inner join viewers using (viewer_id)
    left join clean.videos using (video_id)
    where slot is not null and number <= $last_viewer
    group by all
)

select
    slot, part, is_late, shown, clicks,
    dense_rank() over (order by age_band) - 1 as age,
    dense_rank() over (order by video_id) - 1 as video,
    dense_rank() over (order by coalesce(channel_id, video_id)) - 1 as creator,
    dense_rank() over (order by number) - 1 as viewer,
    dense_rank() over (order by number, genre) - 1 as "viewer and genre",
    dense_rank() over (order by number, channel_id) - 1 as "viewer and creator"
from cells
left join (select video_id, channel_id, genre from clean.videos) using (video_id)
order by viewer, video, slot, is_late, age
