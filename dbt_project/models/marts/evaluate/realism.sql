with runs as (
    select * from {{ ref('stg_runs') }}
),

facts as (
    select run_id, fact, "real", real_low, real_high, simulated from {{ source('sim', 'facts') }}
    union all
    select run_id, fact, "real", "real", "real", simulated from {{ ref('int_what_followed') }}
),

means as (
    select
        scenario,
        fact,
        list_avg(list("real" order by seed)) as in_data,
        list_avg(list(real_low order by seed)) as lowest,
        list_avg(list(real_high order by seed)) as highest,
        list_avg(list(simulated order by seed)) as simulated
    from facts
    inner join runs using (run_id)
    group by all
),

aims as (
    select parameter as fact, value, source = 'target' as is_target
    from {{ source('models', 'world') }}
    where source = 'target' or (parameter = 'click_rate' and source = 'measured')
)

select
    scenario,
    fact,
    coalesce(aims.value, in_data) as "real",
    coalesce(aims.value, lowest) as real_low,
    coalesce(aims.value, highest) as real_high,
    simulated,
    coalesce(aims.is_target, false) as is_target,
    coalesce(aims.is_target, false)
        or regexp_matches(fact, '^(reward_spread|creator_gini|unrewarded)')
        or (regexp_matches(fact, '^(reward_|viewer_gini)') and not has_log) as is_tuned,
    abs(simulated - least(greatest(simulated, real_low), real_high)) <= if(aims.is_target, 0.1, 0.2) * "real" as is_close
from means
cross join (select count(*) > 0 as has_log from {{ source('models', 'world') }} where parameter = 'log_impressions')
left join aims using (fact)
order by scenario, fact
