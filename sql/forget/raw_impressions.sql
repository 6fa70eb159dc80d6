select author, author as logged
from (select distinct author_of(viewer_id, null) as author from given)
where author in (select unnest($ids::varchar[])) or list_has_any(aliases(author), $ids::varchar[])
