with runs as (
    select * from {{ ref('stg_runs') }}
),

facts as (
    select run_id, fact, "real", simulated from {{ source('sim', 'facts') }}
    union all
    select run_id, fact, "real", simulated from {{ ref('int_what_followed') }}
),

means as (
    select
        scenario,
        fact,
        list_avg(list("real" order by seed)) as in_data,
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
    simulated,
    coalesce(aims.is_target, false) as is_target,
    aims.value is not null or regexp_matches(fact, '^(reward_|viewer_gini)') as is_tuned,
    abs(simulated - "real") <= if(aims.is_target, 0.1, 0.2) * "real" as is_close
from means
left join aims using (fact)
order by scenario, fact
