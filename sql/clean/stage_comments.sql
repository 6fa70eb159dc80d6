-- Hashes, masks and judges the comments in `given`. A faulty row keeps only its place: its values
-- may lie in the wrong columns, and so be a commenter's name.
with

identified as (
    select
        * replace (masked(tidy(text)) as text, unless_placeholder(parent_id) as parent_id),
        author_of(author_id, author_name) as author
    from given
),

judged as (
    select
        *,
        case
            when fault is not null then fault
            when video_id is null and parent_id is null then 'no video_id'
            when is_mangled(video_id) then 'video_id was overwritten by a spreadsheet'
            when author is null then 'no author'
            when published_at is null and list_position is null
                then 'published_at is missing or not a time'
        end as reason
    from identified
)

select
    reading_id,
    unit,
    position,
    reason,
    case
        -- The screen left a digest and the video, by which other people's replies find theirs.
        when reason = 'forgotten' then comment_id
        when reason is not null then null
        when unless_placeholder(comment_id) is not null and not is_mangled(comment_id) then comment_id
        else salted(concat_ws(':', coalesce(video_id, parent_id), author, published_at, text))
    end as comment_id,
    if(reason is null or reason = 'forgotten', video_id, null) as video_id,
    if(reason is null, salted(author), null) as author_id,
    published_at,
    if(reason is null, text, null) as text,
    like_count,
    if(reason is null, parent_id, null) as parent_id,
    list_position,
    updated_at,
    fetched_at,
    is_approximate is not null as is_approximate
from judged
