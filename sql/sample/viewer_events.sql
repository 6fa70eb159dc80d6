select
    user_id as person_id,
    signature,
    coalesce(items.title, '') as title,
    items.genre,
    items.creator_id as creator,
    epoch(interacted_at) / 86400 as day,
    epoch(items.published_at) / 86400 as item_day
from small_youtube.interactions
inner join small_youtube.items using (item_id)
inner join small_youtube.users using (user_id)
order by signature, interacted_at, list_position, item_id
