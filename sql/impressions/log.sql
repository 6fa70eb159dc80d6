-- The log before any cut-off, with its slots numbered from 0.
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

create or replace temp table arms as
select name, bool_or(is_random) as is_random, row_number() over (order by name) - 1 as number
from (
    select distinct coalesce(lower(arm), '') as name, coalesce(arm in (from random_arms), false) as is_random
    from clean.impressions
)
group by name;

create or replace temp view log as
select
    viewer_id, video_id, shown_at, slot, slate_id, clicked, coalesce(lower(arm), '') as arm_name,
    if(clicked, coalesce(watch_seconds, 0), 0) as watch_seconds,  -- a video that played unasked is no watch
    coalesce(arm in (from random_arms), false) as is_random
from clean.impressions
left join slots using (position)
where coalesce(shown_at < getvariable('cutoff'), true);

-- Ids are salted, so a digest of what each viewer was shown puts them in a random order that is the same
-- in every folder.
create or replace temp table viewers as
with counted as (
    select
        viewer_id,
        md5(sum(md5_number_lower(concat_ws(':', video_id, shown_at, slot)))::varchar) as conduct,
        count(*) as shown,
        count(*) filter (clicked) as clicks,
        count(*) filter (watch_seconds > 0) as watches,
        coalesce(sum(least(watch_seconds, 1e9)::decimal(18, 3)), 0)::double as seconds
    from log
    group by all
)

select *, number % 8 as part
from (select * exclude (conduct), row_number() over (order by conduct, clicks, viewer_id) - 1 as number from counted);

-- Runs simulate these, whether or not they ever clicked.
create schema if not exists private;
create or replace table private.log_viewers as
select viewer_id as user_id, number + 1 as draw_order from viewers where number < getvariable('most_viewers');
