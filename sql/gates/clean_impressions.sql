with slates as (
    select bool_or(clicked) as has_click
    from clean.impressions
    group by hash(viewer_id, slate_id, if(slate_id is null, shown_at, null))
),

shown as (
    select video_id, count(*) as n, count(*) filter (clicked) as taken
    from clean.impressions
    group by video_id
)

select
    coalesce(sum(n) filter (videos.video_id is not null), 0)::bigint as on_known_videos,
    coalesce(sum(n) filter (videos.video_id is null), 0)::bigint as awaiting_video,
    sum(taken)::bigint as taken,
    -- A few slates may all have a click by chance.
    (select if(count(*) < 10, 0, avg(has_click::integer)) from slates) as clicked_share
from shown
left join clean.videos using (video_id)
