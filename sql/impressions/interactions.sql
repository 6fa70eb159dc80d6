-- The sampled users' first comment, click or watch on each item, by period.
select
    draw_order - 1 as "user", item,
    coalesce((min(interacted_at) >= $fit_from)::integer + (min(interacted_at) >= $test_from)::integer, 0) as period
from (
    select viewer_id as user_id, video_id, shown_at as interacted_at from log where clicked
    union all
    select author_id, video_id, published_at from clean.comments where not is_creator_reply
)
inner join numbered_items using (video_id)
inner join small_youtube.users using (user_id)
group by draw_order, item
order by all
