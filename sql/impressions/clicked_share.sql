-- Of slates, among the first viewers. A few may all have a click by chance.
select if(count(*) < 10, 0, avg(has_click::integer))
from (
    select bool_or(clicked) as has_click
    from log
    inner join viewers using (viewer_id)
    where number <= $last_viewer
    group by viewer_id, slate_id, if(slate_id is null, shown_at, null)
)
