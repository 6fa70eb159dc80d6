-- Each fitted scenario's click rate on the first day after its burn-in.
select
    scenario,
    sum(expected_watches::decimal(30, 9))::double / sum(impressions) as simulated
from sim.steps
inner join sim.runs using (run_id)
inner join sim.scenarios using (scenario)
where is_current and step = warmup_steps + 1 and run_id in (select run_id from sim.world_draws)
group by scenario, position
having sum(impressions) > 0
order by position
