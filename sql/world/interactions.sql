-- A viewer's first interaction with each video, before any cut-off.
select author_id as user_id, video_id, min(published_at) as interacted_at, min(list_position) as list_position
from clean.comments
where not is_creator_reply and coalesce(published_at < $cutoff::date, true)
group by all
