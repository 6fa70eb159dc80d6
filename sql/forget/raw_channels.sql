select tidy(channel_id) as channel, tidy(title) as title
from given
where channel in (select unnest($ids::varchar[])) or salted(channel) in (select unnest($ids::varchar[]))
