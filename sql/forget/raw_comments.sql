-- The rows of `given` that are by one of $ids, or that the tables hold as theirs. A row comes once
-- for each form that its id may have in the tables.
select
    if(list_contains($namesakes::varchar[], author), null, author) as author,
    stored_id as comment_id,
    concat_ws(' ', stored_id, video_id, published_at) as key,
    masked(tidy(text)) as text,
    video_id as commented_on
from (
    select
        *,
        author_of(author_id, author_name) as author,
        unnest(list_append(aliases('comment:' || comment_id), comment_id)) as stored_id
    from given
) as forms
where
    forms.author in (select unnest($ids::varchar[]))
    or list_has_any(aliases(forms.author), $ids::varchar[])
    or (forms.comment_id is not null and forms.author is not null and key in (select unnest($keys::varchar[])))
