select
    slot, part, is_random, coalesce(shown_at >= $test_from::timestamp, false) as is_late,
    count(*)::double as shown, count(*) filter (clicked)::double as clicks
from log
inner join viewers using (viewer_id)
where slot is not null
group by all
order by all
