with comments as (
    select comment_id, author_id, parent_id
    from {{ source('clean', 'comments') }} as comments
    semi join {{ ref('users') }} as users on users.user_id = comments.author_id
    where {{ before_cutoff('published_at') }}
)

select reply.author_id as user_id, parent.author_id as recipient_id, count(*) as replies
from comments as reply
inner join comments as parent on parent.comment_id = reply.parent_id
where reply.author_id <> parent.author_id
group by all
order by all
