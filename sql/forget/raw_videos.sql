select tidy(channel_id) as channel, video_id, tidy(title) as title, tidy(description) as description
from given
where channel in (select unnest($ids::varchar[])) or salted(channel) in (select unnest($ids::varchar[]))
