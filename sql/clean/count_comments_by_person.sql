-- A channel that answers its commenters is no bot, and until its video arrives that cannot be told.
select author_id as person, count(*) as rows, 0 as clicks
from clean.comments
semi join clean.videos using (video_id)
where not is_creator_reply
group by all
