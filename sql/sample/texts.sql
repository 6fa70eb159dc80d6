select video_id, coalesce(title, '') as title, coalesce(tags, []) as tags
from clean.videos
where coalesce(published_at < $cutoff::date, true)
order by video_id
