-- The days of these scenarios' A/B tests. With no rollout, a test would see the first two weeks.
select coalesce(min(first_step - warmup_steps), 1) as first_day, coalesce(max(last_step - warmup_steps), 14) as last_day
from sim.ab_arms
inner join sim.runs using (run_id)
where is_current and list_contains($1, scenario)
