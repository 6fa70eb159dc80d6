-- Does a change have the same effect in each world that a sweep of [simulation] keys made?
-- A claim that needs every world's interval to agree needs no correction for the number of worlds.
with changes as (
    select
        scenario,
        concat_ws(' ', sweep, string_agg(key || '=' || value, ' ' order by key) filter (key not like 'simulation.%'))
            as change
    from sim.sweeps
    group by scenario, sweep
)

select
    coalesce(changes.change, scenario) as change,
    metric,
    count(*) as worlds,
    count(*) filter (coalesce(is_established, change_low > 0) and difference > 0) as established_higher,
    count(*) filter (coalesce(is_established, change_high < 0) and difference < 0) as established_lower,
    round(min(difference), 3) as least,
    round(max(difference), 3) as most,
    case
        when worlds = 1 then 'tried in one world only'
        when worlds in (count(*) filter (ci_low > 0 and p_value <= 0.05), count(*) filter (ci_high < 0 and p_value <= 0.05))
            then 'holds in every world'
        when established_higher > 0 and established_lower > 0 then 'reverses'
        when min(difference) > 0 or max(difference) < 0 then 'same sign, but open'
        when bool_and(difference = 0) then 'no difference'
        else 'open'
    end as verdict
from eval.comparison
left join changes using (scenario)
group by 1, metric
order by 1, metric
