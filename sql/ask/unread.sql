-- Messages are sent at the end of a step, and read at the next visit.
select distinct messages.step, kind, name, text
from sim.messages
inner join sim.agents on agents.run_id = messages.run_id and agent_id = sender_id
where messages.run_id = $1 and recipient_id = $2 and kind <> 'score' and messages.step between (
    select coalesce(max(step), 0) from sim.impressions where run_id = $1 and viewer_id = $2 and step <= $3
) and $3
order by all
