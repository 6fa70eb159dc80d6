-- For each seed, the treated viewers' value, and what it would be had they moved as the control did.
-- A real test has viewers enough for its arms to be alike. Here the baseline's run evens them out.
with paired as (
    select
        scenario,
        seed,
        metric,
        treatment.rollout,
        treatment.last_step - treatment.first_step + 1 as days,
        round(treatment.value, 12) as treated,
        round(treatment.baseline_value * control.value / nullif(control.baseline_value, 0), 12) as expected
    from sim.ab_arms as treatment
    inner join sim.ab_arms as control using (run_id, metric)
    inner join private.stg_runs using (run_id)
    where treatment.arm = 'treatment' and control.arm = 'control'
)

select
    scenario,
    metric,
    rollout,
    days,
    list(seed order by seed) as seeds,
    list(treated order by seed) as treated,
    list(expected order by seed) as expected
from paired
where treated is not null and expected is not null
group by scenario, metric, rollout, days
order by scenario, metric
