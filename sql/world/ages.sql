-- Interactions by the video's age in days, in twenty sets of videos, so that their error can be told.
with aged as (
    select
        video_id,
        videos.published_at,
        floor((epoch(interacted_at) - epoch(videos.published_at)) / 86400)::bigint as age,
        max(interacted_at) over () as collected_until
    from interactions
    inner join clean.videos using (video_id)
    where interacted_at >= videos.published_at
),

by_age as (
    select ('0x' || md5(video_id)[:4])::integer % 20 as part, age, count(*) as interactions
    from aged
    where age <= $oldest
    group by all
),

lives as (
    select floor((epoch(collected_until) - epoch(published_at)) / 86400)::bigint as days, count(distinct video_id) as videos
    from aged
    group by all
)

-- A young video has not yet had the chance of a late interaction.
select part, age, interactions / (select sum(videos) from lives where days >= age) as rate
from by_age
