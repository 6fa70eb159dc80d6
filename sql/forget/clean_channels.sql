select channel_id as channel, video_id, title, description
from (from clean.videos union all by name from clean.channels)
where channel in (select unnest($ids::varchar[])) or salted(channel) in (select unnest($ids::varchar[]))
