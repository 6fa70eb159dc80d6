select
    scenario,
    test,
    count(*) filter (not isfinite(accuracy + small + new + length)) as broken,
    avg(is_met::integer) as met_share
from models.tilts
group by all
order by all
