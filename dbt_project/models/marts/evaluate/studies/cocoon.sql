with runs as ({{ study_runs(ref('stg_runs'), source('sim', 'scenarios'), 'cocoon') }}),

entropies as (
    select run_id, step, {{ exact_sum("list_aggregate(genres, 'entropy')") }} / count(*) as slate_entropy
    from {{ source('sim', 'slates') }}
    semi join runs using (run_id)
    group by all
),

played as (
    select distinct run_id, agent_id as viewer_id from {{ source('sim', 'agents') }} where role = 'viewer'
),

-- Where a model plays some of the viewers, the study is of those.
clicks as (
    select run_id, step, count(*) filter (action = 'watch') / count(*) as satisfaction
    from {{ source('sim', 'impressions') }} as shown
    semi join runs using (run_id)
    left join played using (run_id, viewer_id)
    where played.viewer_id is not null or shown.run_id not in (select run_id from played)
    group by all
),

by_step as (
    select * from entropies left join clicks using (run_id, step)
),

-- Fixed windows, since the peak of a noisy curve would find a fall in a flat one.
windows as (
    select
        by_step.*,
        greatest((steps - warmup_steps) // 10, 1) as width,
        step between warmup_steps + 1 and warmup_steps + width as is_early,
        step > steps - width as is_final
    from by_step
    inner join runs using (run_id)
),

outcomes as (
    select
        run_id,
        list_avg(list(slate_entropy order by step) filter (is_final)) as slate_entropy_at_end,
        slate_entropy_at_end / nullif(list_avg(list(slate_entropy order by step) filter (is_early)), 0) - 1
            as entropy_change,
        list_avg(list(satisfaction order by step) filter (is_final)) as satisfaction_at_end
    from windows
    group by run_id
)

{{ study_rows('outcomes', 'by_step') }}
