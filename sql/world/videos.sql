-- Every video before any cut-off, by channel and then oldest first.
with collected as (
    select video_id, count(*) as collected from interactions group by video_id
)

select
    video_id,
    channel_id,
    genre,
    coalesce(videos.title, '') as title,
    -- Long texts only where a profile quotes them, since every run is handed the rest.
    items.description,
    coalesce(items.tags, videos.tags[:10]) as tags,
    videos.published_at::date - date '1970-01-01' as day,
    -- A count is a snapshot taken at collection, so in a backtest it would tell of the future.
    if($cutoff::date is null, videos.view_count, null)::double as views,
    collected::double as collected,
    videos.duration_seconds::double as seconds,
    channels.creation_rate,
    videos.is_history_partial,
    row_number() over (
        partition by channel_id
        order by videos.published_at desc nulls last, videos.list_position desc, video_id
    ) as recency_rank
from clean.videos
left join collected using (video_id)
left join clean.channels using (channel_id)
left join (select item_id, description, tags from small_youtube.items) as items on items.item_id = video_id
where coalesce(videos.published_at < $cutoff::date, true)
order by channel_id, recency_rank desc
