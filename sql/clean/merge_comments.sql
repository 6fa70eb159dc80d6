create or replace temp table rivals as
select candidates.*, file
from candidates
join live using (reading_id)
where hash(comment_id) in (select key_hash from contested);

-- The API gives a reply without its video; its parent has it.
update rivals set video_id = parents.video_id
from (
    select comment_id, min(video_id) as video_id
    from staged
    where
        comment_id in (select parent_id from rivals where video_id is null)
        and reading_id in (select reading_id from live)
    group by comment_id
) as parents
where rivals.video_id is null and rivals.parent_id = parents.comment_id;

create or replace temp table forgotten_parents as
select comment_id as parent_digest, min(video_id) as parent_video_id
from staged
where
    reason = 'forgotten'
    and comment_id in (select digest(parent_id) from rivals where video_id is null)
    and reading_id in (select reading_id from live)
group by comment_id;

update rivals set video_id = parent_video_id
from forgotten_parents
where rivals.video_id is null and digest(rivals.parent_id) = parent_digest;

create or replace temp table ranks as
select
    rowid as rival,
    row_number() over best + (comment_id in (from copies))::integer as rank,
    first(video_id) over best as kept_video_id
from rivals
window best as (partition by comment_id order by {precedence});

-- Two inserts, since a union would shuffle the files' order, which compresses and scans better.
insert into clean.comments
select
    comment_id, video_id, author_id, published_at, text, like_count, parent_id,
    is_owner(author_id, by_id, by_name), list_position, is_time_approximate
from candidates
left join owners using (video_id)
where hash(comment_id) not in (select key_hash from contested);

insert into clean.comments
select
    comment_id, video_id, author_id, published_at, text, like_count, parent_id,
    is_owner(author_id, by_id, by_name), list_position, is_time_approximate
from rivals
left join owners using (video_id)
where video_id is not null and rivals.rowid in (select rival from ranks where rank = 1);

insert into clean.rejects
select
    file,
    'comments',
    unit || ' ' || place,
    case
        when kept_video_id is null and parent_digest is not null then 'forgotten'
        when kept_video_id is null then 'no video_id, and its parent comment is in no file'
        when video_id != kept_video_id then 'comment_id is also that of a comment on another video'
        else 'duplicate'
    end as why,
    why not in ('duplicate', 'forgotten'),
    comment_id
from rivals
join ranks on rivals.rowid = ranks.rival
left join forgotten_parents on parent_digest = if(video_id is null, digest(parent_id), null)
where rank > 1 or video_id is null;
