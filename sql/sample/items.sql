-- The order numbers the items; interactions.sql must use the same one.
select item_id, genre, items.title, description, tags, draw_order - 1 as creator, seconds
from small_youtube.items
inner join small_youtube.creators using (creator_id)
left join (
    select video_id as item_id, duration_seconds::double as seconds from clean.videos
) using (item_id)
order by draw_order, recency_rank desc
