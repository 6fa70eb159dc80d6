with runs as ({{ study_runs(ref('stg_runs'), source('sim', 'scenarios'), 'diffusion') }}),

viewers as (
    select distinct run_id, agent_id as viewer_id
    from {{ source('sim', 'agents') }}
    semi join runs using (run_id)
    where role = 'viewer'
),

told as (
    select run_id, recipient_id as viewer_id, min(step) as told_at, bool_or(kind = 'planted') as is_host
    from {{ source('sim', 'messages') }}
    inner join {{ source('sim', 'run_settings') }} as title using (run_id)
    where title.key = 'study_options.title' and contains(lower(text), lower(title.value))
    group by all
),

beliefs as (
    select
        run_id,
        step,
        count(*) filter (answer = 'Yes' and is_remembered) / count(*) as informed,
        count(*) filter (answer = 'Yes' and not is_remembered) / count(*) as invented,
        count(*) filter (is_remembered) / count(*) as remembered,
        count(*) filter (told_at <= step) / count(*) as reached
    from {{ source('sim', 'answers') }}
    semi join runs using (run_id)
    left join told using (run_id, viewer_id)
    where kind = 'knows'
    group by all
),

ties as (
    select ties.run_id, step, if(event = 'made', 1, -1) as change
    from {{ source('sim', 'contacts') }} as ties
    semi join viewers using (run_id, viewer_id)
    semi join viewers as other on other.run_id = ties.run_id and other.viewer_id = ties.contact_id
),

pairs as (
    select run_id, count(*) * (count(*) - 1) / 2 as pairs from viewers group by run_id
),

by_step as (
    select beliefs.*, coalesce(sum(change), 0) / nullif(any_value(pairs), 0) as tie_density
    from beliefs
    inner join pairs using (run_id)
    left join ties on ties.run_id = beliefs.run_id and ties.step <= beliefs.step
    group by all
),

came as (
    select distinct run_id, viewer_id, true as has_come
    from {{ source('sim', 'impressions') }}
    where item_id like 'sim:planted:%' and action = 'watch'
),

-- A message is sent after its step's watching, so one at the last step invites nobody.
guests as (
    select run_id, has_come, coalesce(not is_host and told_at < runs.steps, false) as is_invited
    from viewers
    inner join runs using (run_id)
    left join told using (run_id, viewer_id)
    left join came using (run_id, viewer_id)
),

attendance as (
    select
        run_id,
        count(has_come) filter (is_invited) / nullif(count(*) filter (is_invited), 0) as attendance,
        count(has_come) / count(*) as audience
    from guests
    group by run_id
),

outcomes as (
    select * from attendance
    left join (
        select run_id, arg_max(columns(* exclude (run_id, step)), step) as '\0_at_end' from by_step group by run_id
    ) using (run_id)
)

{{ study_rows('outcomes', 'by_step') }}
