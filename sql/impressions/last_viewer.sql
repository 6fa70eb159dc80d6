-- The viewers up to this one have about $rows impressions.
select max(viewer_id)
from (
    select viewer_id, sum(shown) over (order by viewer_id) - shown as earlier
    from viewers
    where not $sampled or viewer_id in (select user_id from small_youtube.users)
)
where earlier < $rows
