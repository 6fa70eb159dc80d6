with runs as ({{ study_runs(ref('stg_runs'), source('sim', 'scenarios'), 'next_items') }}),

picks as (
    select *, bool_or(answer is null) over (partition by run_id, viewer_id) as is_incomplete
    from {{ source('sim', 'answers') }}
    semi join runs using (run_id)
    where kind = 'next_item'
),

-- Every picker is scored on the same users: those for whom the model answered.
outcomes as (
    select
        run_id,
        avg(is_right::integer) filter (answered_by = 'llm') as accuracy,
        avg(is_right::integer) filter (answered_by = 'calibrated') as calibrated_accuracy,
        avg(is_right::integer) filter (answered_by = 'popularity') as popularity_accuracy,
        count(*) filter (answered_by = 'llm') / count(distinct viewer_id) / max(len(options)) as chance,
        accuracy - chance as gain_over_chance,
        accuracy - calibrated_accuracy as gain_over_calibrated
    from picks
    where not is_incomplete
    group by run_id
)

{{ study_rows('outcomes') }}
