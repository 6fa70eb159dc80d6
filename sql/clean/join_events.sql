-- Gives each impression the click and the watch time of the events that follow it.
create or replace temp table events as
select {key}, event, watch_seconds, reading_id, unit, place
from staged
where reason is null and event is not null and reading_id in (select reading_id from live);

-- An event belongs to the last showing of its video to its viewer in the day before. Within one
-- slate it may also come just before, as apps log impressions in batches. Progress goes to a
-- showing that was clicked, since the feed may show the video again while it plays.
create or replace temp macro joined_events(wanted) as table
select
    events.rowid as event_row,
    arg_max(shown.rowid, (
        coalesce(shown.slate_id = events.slate_id, false),
        wanted = 'progress' and shown.clicked,
        shown.shown_at <= events.shown_at,
        -abs(epoch_us(events.shown_at) - epoch_us(shown.shown_at)),
        coalesce(shown.position = events.position, false),
        -coalesce(shown.position, 0)
    )) as shown_row
from clean.impressions as shown
join events using (viewer_id, video_id)
where event = wanted
    and coalesce(shown.slate_id = events.slate_id, true)
    and epoch(events.shown_at) - epoch(shown.shown_at)
        between if(shown.slate_id = events.slate_id, -60, 0) and 86400
group by events.rowid;

create or replace temp table joined as from joined_events('click');
update clean.impressions set clicked = true where rowid in (select shown_row from joined);
insert into joined from joined_events('progress');

-- Only in a log with no clicks at all does playing stand for one.
set variable has_clicks = (
    select exists (from events where event = 'click') or exists (from clean.impressions where clicked)
);

update clean.impressions set
    watch_seconds = greatest(watch_seconds, seconds),
    clicked = clicked or (coalesce(seconds > 0, true) and not getvariable('has_clicks'))
from (
    select shown_row, max(watch_seconds) as seconds
    from joined
    join events on events.rowid = event_row
    group by shown_row
)
where impressions.rowid = shown_row;

-- The longest watch time is taken, which is right only if each is a total so far.
set variable has_steps = (
    select count(*) >= 2 and avg((seconds > earlier)::integer) < 0.6
    from (
        select seconds, lag(seconds) over (partition by shown_row order by shown_at) as earlier
        from (
            select shown_row, shown_at, max(watch_seconds) as seconds
            from joined
            join events on events.rowid = event_row
            where event = 'progress' and watch_seconds > 0
            group by all
        )
    )
    where earlier is not null
);

insert into clean.rejects
select
    file,
    'impressions',
    unit || ' ' || place,
    case
        when event_row is null then event || ' with no impression'
        when event = 'progress' and getvariable('has_steps') then 'progress that does not rise'
        else event || ' joined to its impression'
    end,
    false,
    {record_id}
from events
join live using (reading_id)
left join joined on events.rowid = event_row;

drop macro table joined_events;
drop table joined;
drop table events;
