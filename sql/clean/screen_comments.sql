-- Whether each row of `given` is forgotten, and what is left of it if so.
with judged as (
    select
        *,
        row_number() over () as place,
        author_of(author_id, author_name) as author,
        coalesce(digest(video_id) in (from videos), false) as is_on_their_video
    from given
)

select
    -- The list has only the hash of someone who was in no raw file when they were forgotten.
    coalesce(is_on_their_video or digest(author) in (from commenters) or digest(salted(author)) in (from commenters), false)
        as is_forgotten,
    'forgotten' as fault,
    digest(comment_id) as comment_id,
    if(is_on_their_video, null, video_id) as video_id
from judged
order by place
