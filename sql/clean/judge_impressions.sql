-- The files whose watch times are not plausible: against their videos' durations where those are
-- known, and by themselves where not. A header that states its unit gets more room.
with lengths as (
    select video_id, max(duration_seconds) as duration
    from videos
    semi join sound using (reading_id)
    where duration_seconds > 0
    group by video_id
),

files as (
    select
        reading_id,
        has_unit,
        approx_quantile(watch_seconds, 0.5) as usual,
        count(*) as watches,
        count(duration) as of_known_length,
        count(*) filter (watch_seconds > 3 * duration) as beyond,
        count(*) filter (duration is null and watch_seconds > if(has_unit, 7200, 1200)) as long,
        count(*) filter (duration is null and watch_seconds > 12 * 3600) as endless,
        max(watch_seconds / duration) as farthest
    from impressions
    join judged using (reading_id)
    left join lengths using (video_id)
    where watch_seconds > 0
    group by all
)

select
    reading_id,
    case
        when 2 * beyond > watches then 'beyond the video'
        when 2 * (beyond + long) > watches or (endless >= 3 and 5 * endless > watches) then 'long'
        when farthest < 1 / 40 and of_known_length >= 3 and not has_unit then 'short'
    end as finding,
    usual
from files
-- One tab left open says nothing of a small file among sound ones.
qualify finding is not null
    and (watches >= 5 or 2 * sum(watches) filter (finding is not null) over () > sum(watches) over ())
