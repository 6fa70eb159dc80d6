select users.draw_order - 1 as "user", recipients.draw_order - 1 as recipient, replies
from small_youtube.replies
inner join small_youtube.users using (user_id)
inner join small_youtube.users as recipients on recipients.user_id = recipient_id
order by all
