select channel_id, published_at::date - date '1970-01-01' as day, is_history_partial
from clean.videos
where coalesce(published_at < $before::date, true)
order by all
