-- What agent $2 of run $1 held at the end of step $3.
select
    memory_id as number,
    any_value(kind) as kind,
    any_value(text) as text,
    any_value(importance) as importance,
    min(step) as formed,
    max(step) as accessed,
    any_value(written_by) as written_by,
    if(bool_or(stage = 'long_term'), 'long_term', 'short_term') as stage,
    any_value(evidence) as evidence
from sim.memories
where run_id = $1 and agent_id = $2 and step <= $3
group by memory_id
having not bool_or(event in ('dropped', 'displaced', 'forgotten'))
order by memory_id
