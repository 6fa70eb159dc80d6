select
    windows.run_id,
    period,
    coalesce(at_end.viewers_remaining, viewers) / nullif(coalesce(at_start.viewers_remaining, viewers), 0) as value
from windows
left join sim.steps as at_end on at_end.run_id = windows.run_id and at_end.step = last_step
left join sim.steps as at_start on at_start.run_id = windows.run_id and at_start.step = warmup_steps
