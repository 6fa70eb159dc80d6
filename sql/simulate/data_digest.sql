-- Changes when the clean data does. Pseudonyms are left out, since they differ between folders, and so
-- is comments' text, which is slow to read. The sample's own version covers what runs take of both.
select
    (select sum(hash(v)) from clean.videos as v)::varchar as videos,
    (select sum(hash(c)) from clean.channels as c)::varchar as channels,
    (
        select sum(hash(video_id, published_at, like_count, parent_id is null)) from clean.comments
    )::varchar as comments,
    (
        select sum(hash(i)) from (select * exclude (viewer_id, slate_id) from clean.impressions) as i
    )::varchar as impressions
