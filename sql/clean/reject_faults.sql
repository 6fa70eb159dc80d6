insert into clean.rejects
select
    file, '{kind}', unit || ' ' || place, reason,
    reason not in ('not on a video', 'another kind of event', 'forgotten'), null
from changed_parts
join added using (reading_id)
where reason is not null;
