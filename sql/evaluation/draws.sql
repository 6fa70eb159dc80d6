-- What each seed drew for the assumptions that data cannot settle.
select scenario, parameter, seed, value
from sim.world_draws
inner join private.stg_runs using (run_id)
where parameter in ('reward_response', 'viewer_response')
order by all
