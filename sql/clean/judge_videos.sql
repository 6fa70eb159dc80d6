-- The files whose durations are not plausible. A header that states its unit gets more room.
select
    reading_id,
    case
        when usual > if(has_unit, 12, 2) * 3600 then 'long'
        when usual < 10 and not has_unit then 'short'
    end as finding,
    usual
from (select reading_id, median(duration_seconds) as usual from videos group by reading_id)
join judged using (reading_id)
where finding is not null
