select user_id, item_id, creator_id, interacted_at, list_position
from {{ ref('int_capped_interactions') }}
inner join {{ ref('users') }} using (user_id)
order by draw_order, interacted_at, list_position, item_id
