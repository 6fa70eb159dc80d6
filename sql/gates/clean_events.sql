-- What became of the clicks and progress events. The reasons are those of clean/join_events.sql.
select
    min(file) as file,
    count(*) as events,
    count(*) filter (not ends_with(reason, 'with no impression')) as joined,
    count(*) filter (reason = 'progress that does not rise') as steps,
    count(*) filter (starts_with(reason, 'click ')) as clicks,
    count(*) filter (reason = 'click with no impression') as lone_clicks
from clean.rejects
where kind = 'impressions' and (starts_with(reason, 'click ') or starts_with(reason, 'progress '))
