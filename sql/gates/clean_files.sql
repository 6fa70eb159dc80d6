-- Places end in a number, so the shorter of two comes first.
with commonest_fault as (
    select file, kind, reason, min_by(place, (rtrim(place, '0123456789'), strlen(place), place)) as place
    from clean.rejects
    where is_fault
    group by file, kind, reason
    qualify row_number() over (partition by file, kind order by count(*) desc, reason) = 1
)

select
    file,
    note,
    (status = 'unreadable')::integer as is_unreadable,
    coalesce(rows_read, 0) as rows_read,
    coalesce(rows_kept + rows_rejected, 0) as rows_accounted,
    coalesce(rows_invalid, 0) as rows_invalid,
    coalesce(rows_invalid / nullif(rows_read, 0), 0) as invalid_share,
    reason,
    place
from ops.files
left join commonest_fault using (file, kind)
order by file, kind
