select
    creator_id as person_id,
    creator_id as signature,
    coalesce(title, '') as title,
    genre,
    creator_id as creator,
    epoch(published_at) / 86400 as day
from small_youtube.items
order by creator_id, recency_rank desc
