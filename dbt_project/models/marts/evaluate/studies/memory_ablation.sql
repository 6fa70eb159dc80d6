with runs as ({{ study_runs(ref('stg_runs'), source('sim', 'scenarios'), 'memory_ablation') }}),

-- A question that got no valid reply is left out.
outcomes as (
    select
        run_id,
        avg(is_right::integer) filter (kind = 'recall') as recall,
        1 - avg(is_right::integer) filter (kind = 'foil') as invented,
        avg(is_remembered::integer) filter (kind = 'recall') as remembered,
        avg(is_retrieved::integer) filter (kind = 'recall') as retrieved
    from {{ source('sim', 'answers') }}
    semi join runs using (run_id)
    where answer is not null
    group by run_id
)

{{ study_rows('outcomes') }}
