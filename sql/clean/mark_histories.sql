-- A channel's history is partial if it states more videos than are here. Where it states none, a
-- collector's cap shows as several channels with the same round number of videos, and none with more.
create or replace temp table partial_channels as
with held as (
    select channel_id, count(*) as videos, min(published_at) as first_at
    from clean.videos
    group by channel_id
),

cap as (
    select videos
    from held
    where videos = (select max(videos) from held) and videos >= 20 and videos % 10 = 0
    group by videos
    having count(*) >= 3
)

select channel_id
from held
left join clean.channels using (channel_id)
where coalesce(video_count > videos, videos in (from cap))
    -- Whatever is missing, a channel that was opened just before its first video here is new.
    and coalesce(created_at < first_at - interval 30 days, true);

update clean.videos set is_history_partial = not is_history_partial
where is_history_partial != (channel_id in (from partial_channels));

drop table partial_channels;
