select
    run_id,
    period,
    count(*) filter (left_at_step is null or left_at_step > last_step)
        / nullif(count(*) filter (left_at_step is null or left_at_step > warmup_steps), 0) as value
from eval.creator_outcomes
inner join windows using (run_id)
where not is_fitted
group by all

union all

-- Nobody leaves the fitted world for good. With no warm-up, step 1 is the first count that there is.
select windows.run_id, period, at_end.retained_creators / nullif(at_start.retained_creators, 0)
from windows
inner join sim.steps as at_end on at_end.run_id = windows.run_id and at_end.step = last_step
inner join sim.steps as at_start on at_start.run_id = windows.run_id and at_start.step = greatest(warmup_steps, 1)
where is_fitted
