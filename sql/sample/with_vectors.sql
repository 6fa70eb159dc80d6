-- A vector of zeros has no direction, and so counts as none.
select video_id
from clean.videos
where (list_max(vector) > 0 or list_min(vector) < 0) and coalesce(published_at < $cutoff::date, true)
order by video_id
