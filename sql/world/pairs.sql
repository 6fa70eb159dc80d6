-- The simulated viewers' interactions, on sampled videos or not.
select users.draw_order - 1 as "user", video_id
from interactions
inner join query_table($viewers) as users using (user_id)
order by users.draw_order, interacted_at, list_position, video_id
