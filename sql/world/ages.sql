-- Interactions by the video's age in days, in twenty sets of videos, so that their error can be told.
with approximate as (
    select author_id as user_id, video_id, published_at as interacted_at
    from clean.comments
    where is_time_approximate
),

aged as (
    select
        video_id,
        videos.published_at,
        floor((epoch(interacted_at) - epoch(videos.published_at)) / 86400)::bigint as age,
        max(interacted_at) over () as collected_until
    from interactions
    inner join clean.videos using (video_id)
    -- A time worked out from "1 year ago" would make a comment of the first day look months late.
    anti join approximate using (user_id, video_id, interacted_at)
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
