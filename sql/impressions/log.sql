-- The log before any cut-off, with its slots numbered from 0. A viewer's id is a digest, so its
-- first digit splits viewers evenly, and its order is a random one.
create or replace temp table slots as
select position, row_number() over (order by position) - 1 as slot
from (
    select position from clean.impressions
    where position is not null and coalesce(shown_at < getvariable('cutoff'), true)
    group by position
    order by position
    limit 100
);

create or replace temp table random_arms as
select arm from (select distinct arm from clean.impressions)
where coalesce(
    list_contains(getvariable('random_arms'), lower(arm)),
    regexp_full_match(lower(arm), '((arm|uniform|fully|order)[ _-]?)?(rand|rnd|random|randomi[sz]ed|shuffled?|uniform)([ _-]?(arm|order|slate|policy|\d+))?')
);

create or replace temp view log as
select
    viewer_id, video_id, shown_at, slot, slate_id, watch_seconds,
    strpos('0123456789abcdef', viewer_id[1]) % 8 as part,
    clicked or coalesce(watch_seconds > 0, false) as clicked,
    coalesce(arm in (from random_arms), false) as is_random
from clean.impressions
left join slots using (position)
where coalesce(shown_at < getvariable('cutoff'), true);

create or replace temp table viewers as
select
    viewer_id,
    part,
    count(*) as shown,
    count(*) filter (clicked) as clicks,
    count(*) filter (watch_seconds > 0) as watches,
    coalesce(sum(least(watch_seconds, 1e9)::decimal(18, 3)), 0)::double as seconds
from log
group by all;
