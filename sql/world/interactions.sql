-- A viewer's first interaction with each video, before any cut-off. It repeats stg_interest, which
-- a notebook's warehouse does not hold.
select user_id, video_id, min(happened_at) as interacted_at, min(list_position) as list_position
from (
    select author_id as user_id, video_id, published_at as happened_at, list_position
    from clean.comments
    where not is_creator_reply
    union all
    select viewer_id, video_id, shown_at, null from clean.impressions where clicked
)
where coalesce(happened_at < $cutoff::date, true)
group by all
