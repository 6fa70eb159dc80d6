select coalesce(digest(tidy(channel_id)) in (from creators), false) as is_forgotten, 'forgotten' as fault
from (select *, row_number() over () as place from given)
order by place
