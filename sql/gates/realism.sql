select
    scenario,
    fact,
    "real",
    coalesce(simulated, 'nan') as simulated,
    (is_target and not coalesce(is_close, false))::integer as misses_target,
    (not is_target and not coalesce(is_close, true))::integer as misses_data
from eval.realism
semi join models.world_fit using (scenario)
order by fact
