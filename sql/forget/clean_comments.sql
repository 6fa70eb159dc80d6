-- By key too, since the tables may have been built with another salt. A creator's replies to
-- viewers are theirs even in files that give only a name.
select author_id as hash, comment_id, concat_ws(' ', comment_id, video_id, published_at) as key, text
from clean.comments
where
    author_id in (select unnest($ids::varchar[]))
    or key in (select unnest($keys::varchar[]))
    or (is_creator_reply and video_id in (select unnest($videos::varchar[])))
