select channel_id as channel, video_id, title, description
from (from clean.videos union all by name from clean.channels)
where
    channel in (select unnest($channels::varchar[]))
    or (regexp_full_match(channel, $universal) and list_has_any(aliases(channel), $hashes::varchar[]))
