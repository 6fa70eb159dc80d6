-- A viewer's real history, then what it watched up to step $3.
select step, coalesce(title, '') as title, genre
from (
    select 0 as step, row_number() over (order by interacted_at, interactions.list_position, item_id) as place, title, genre
    from small_youtube.interactions
    inner join small_youtube.items using (item_id)
    where user_id = $2
    union all
    select impressions.step, position, title, genre
    from sim.impressions
    inner join sim.items using (run_id, item_id)
    where run_id = $1 and viewer_id = $2 and impressions.step <= $3 and action = 'watch'
)
order by step, place
