create or replace table ops.failed_files as
select
    file,
    if(
        is_unreadable = 1,
        note,
        format(
            '{{}} of {{}} rows are invalid; the commonest reason is ''{{}}'', first at {{}}.',
            rows_invalid, rows_read, reason, place
        )
    ) as reason
from ({files})
where is_unreadable = 1 or invalid_share > $max_reject_share
order by all
