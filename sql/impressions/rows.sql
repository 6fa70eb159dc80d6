select
    draw_order - 1 as "user", item, coalesce(slot, -1) as slot, clicked, shown_at >= $test_from as is_late
from log
inner join numbered_items using (video_id)
inner join small_youtube.users on user_id = viewer_id
where shown_at >= $fit_from and viewer_id <= $last_viewer
order by all
