-- The rows of `given` that are by one of $ids, or that the tables hold as theirs.
select author, comment_id, concat_ws(' ', comment_id, video_id, published_at) as key, masked(tidy(text)) as text
from (select *, author_of(author_id, author_name) as author from given)
where
    author in (select unnest($ids::varchar[]))
    or salted(author) in (select unnest($ids::varchar[]))
    or (comment_id is not null and author is not null and key in (select unnest($keys::varchar[])))
