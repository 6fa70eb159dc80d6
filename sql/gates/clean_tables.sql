with held as (
    {tables}
    union all
    select 'rejects', count(*), count(*) filter (file is null or reason is null) from clean.rejects
),

counted as (
    select kind as name, sum(rows_kept) as rows_counted from ops.files group by kind
    union all
    select 'rejects', sum(rows_rejected) from ops.files
)

select
    held.*,
    coalesce(rows_counted, 0)::bigint as rows_counted,
    (
        rows = 0 and (name = 'videos' or (name = 'comments' and not exists (from clean.impressions)))
    )::integer as is_missing
from held
left join counted using (name)
order by name
