-- Interactions by the video's age in days, in twenty sets of videos, so that their error can be told.
with approximate as (
    select author_id as user_id, video_id, published_at as interacted_at
    from clean.comments
    where is_time_approximate
),

aged as (
    select
        video_id,
        floor((epoch(interacted_at) - epoch(videos.published_at)) / 86400)::bigint as age,
        interacted_at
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

-- The ages at which each video could be seen: from the first interaction of all, to the last.
lives as (
    select
        floor((epoch(first_at) - epoch(published_at)) / 86400)::bigint as youngest,
        floor((epoch(last_at) - epoch(published_at)) / 86400)::bigint as oldest,
        count(*) as videos
    from clean.videos, (select min(interacted_at) as first_at, max(interacted_at) as last_at from aged)
    group by all
),

at_risk as (
    select age, sum(videos) as videos
    from (select distinct age from by_age)
    inner join lives on age between youngest and oldest
    group by age
)

select part, age, interactions / videos as rate
from by_age
inner join at_risk using (age)
