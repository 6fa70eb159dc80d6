-- The finished runs in which a model plays the agent $1, which may be a viewer's name.
with played as (
    select run_id, creator_id as agent_id, 'creator' as role
    from sim.cohort
    semi join (from sim.runs where creator = 'creagent') using (run_id)
    where creator_id = $1
    union
    select run_id, viewer_id, 'viewer'
    from sim.impressions
    semi join (from sim.runs where viewer = 'llm') using (run_id)
    where viewer_id = $1
    union
    select run_id, agent_id, role from sim.agents where agent_id = $1 or lower(name) = lower($1)
)

select run_id, scenario, seed, steps, is_current, agent_id, role, if(role = 'creator', creator, viewer) as kind
from played
inner join sim.runs using (run_id)
order by is_current desc, scenario, seed, run_id
