-- Any new impression can take a click from an older one, so a log of events is merged afresh.
delete from clean.impressions;
delete from clean.rejects where kind = 'impressions' and record_id is not null;

create or replace temp view candidates as
from staged where reason is null and event is null and reading_id in (select reading_id from live);
