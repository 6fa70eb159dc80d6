with approximate as (
    select distinct author_id as user_id, video_id as item_id, published_at as interacted_at, true as is_approximate
    from clean.comments
    where is_time_approximate
)

select
    user_id as person_id,
    signature,
    coalesce(items.title, '') as title,
    items.genre,
    items.creator_id as creator,
    if(is_approximate, null, epoch(interacted_at) / 86400) as day,
    epoch(items.published_at) / 86400 as item_day
from small_youtube.interactions
inner join small_youtube.items using (item_id)
inner join small_youtube.users using (user_id)
left join approximate using (user_id, item_id, interacted_at)
order by signature, interacted_at, list_position, item_id
