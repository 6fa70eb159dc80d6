-- The decisions that a model was asked for: creators' items, viewers' slates, and all of recagents' requests.
with decisions as (
    select run_id, sum(made) as made, sum(fallbacks) as fallbacks
    from (
        select run_id, 1 as made, ('fallback' in (decided_by, written_by))::integer as fallbacks
        from sim.decisions
        semi join (from sim.runs where viewer <> 'recagent') using (run_id)
        where decided_by in ('llm', 'fallback')
        union all
        select run_id, active_viewers, viewer_fallbacks
        from sim.steps
        semi join (from sim.runs where viewer = 'llm') using (run_id)
        union all
        select run_id, requests, fallbacks
        from (select run_id, sum(model_requests) as requests from sim.steps group by run_id)
        left join (select run_id, count(*) as fallbacks from sim.fallbacks group by run_id) using (run_id)
        semi join (from sim.runs where viewer = 'recagent') using (run_id)
    )
    group by run_id
)

select
    scenario, position, baseline, data_version, seeds,
    creator, viewer, ranker, reranker, model, viewers, steps, warmup_steps,
    arg_min(creators, seed) as creators,  -- in the fitted world each seed has its own newcomers
    count(*) filter (status = 'finished') as finished,
    coalesce(sum(made), 0)::bigint as decisions,
    coalesce(sum(fallbacks), 0)::bigint as fallbacks
from sim.scenarios
inner join sim.runs using (scenario)
left join decisions using (run_id)
where is_current
group by all
order by position
