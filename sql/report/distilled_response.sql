-- Each teacher's response to reward and, if there is one, the assumed range.
with distilled as (
    select teacher, model, pace_decisions, response_low as low, response_high as high
    from models.distilled
    where reward_response is not null
)

from distilled
union all by name
select coalesce(low, value) as low, coalesce(high, value) as high
from models.world
where parameter = 'reward_response' and exists (from distilled)
order by teacher nulls last
