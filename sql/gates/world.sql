select
    parameter,
    value,
    (not isfinite(value) or coalesce(low > high, false))::integer as is_broken,
    case parameter
        when 'arrivals_per_day' then 'arrivals and uploads'
        when 'reward_spread_within' then 'appeal'
        when 'interest_from_day_1' then 'interest by age'
    end as what,
    (what is not null and source = 'assumed')::integer as is_default
from models.world
