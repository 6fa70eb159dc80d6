select author
from (select distinct author_of(viewer_id, null) as author from given)
where author in (select unnest($ids::varchar[])) or salted(author) in (select unnest($ids::varchar[]))
