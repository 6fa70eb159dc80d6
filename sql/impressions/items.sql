-- By item, slot and period: 0 is history, 1 is fitted on, and 2 is held out.
select
    item, coalesce(slot, -1) as slot,
    (shown_at >= $fit_from)::integer + (shown_at >= $test_from)::integer as period,
    count(*)::double as shown, count(*) filter (clicked)::double as clicks
from log
inner join numbered_items using (video_id)
where shown_at < $test_from
group by all
order by all
