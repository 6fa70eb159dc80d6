select tidy(channel_id) as channel, video_id, tidy(title) as title, tidy(description) as description
from given
where
    channel in (select unnest($channels::varchar[]))
    or (regexp_full_match(channel, $universal) and list_has_any(aliases(channel), $hashes::varchar[]))
