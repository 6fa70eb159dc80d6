-- A time that is missing, or before 1990 as an empty epoch is, was rejected as it was read.
select
    kind,
    count(*) filter (reason = $stray_date or reason like '%is missing or not a time') as stray_rows,
    count(*) filter (reason = $bot) as bot_rows,
    bot_rows / (select sum(rows_read) from ops.files where files.kind = rejects.kind) as bot_share
from clean.rejects
group by kind
order by kind
