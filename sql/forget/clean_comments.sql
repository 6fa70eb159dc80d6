-- By key too, since one file may give a comment's author by name and another by id. A creator's
-- replies to viewers are theirs even in files that give only a name.
select
    if(list_contains($namesakes::varchar[], author_id), null, author_id) as hash,
    comment_id,
    concat_ws(' ', comment_id, video_id, published_at) as key,
    text,
    video_id as commented_on
from clean.comments
where
    author_id in (select unnest($ids::varchar[]))
    or key in (select unnest($keys::varchar[]))
    or (is_creator_reply and video_id in (select unnest($videos::varchar[])))
