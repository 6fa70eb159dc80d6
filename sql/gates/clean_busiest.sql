-- Each file's busiest person. A channel that answers its commenters, and a Takeout, are no surprise.
with ranked as (
    select *, lead(n, 1, 0) over by_rows as runner_up
    from ingest.busiest
    where (kind != 'comments' or person not in (select author_id from clean.comments where is_creator_reply))
        -- A bot that was set aside has a warning of its own.
        and (kind != 'comments' or person in (select author_id from clean.comments))
        and (kind != 'impressions' or person in (select viewer_id from clean.impressions))
    window by_rows as (partition by file, kind order by n desc, person)
    qualify row_number() over by_rows = 1
)

select
    file,
    n,
    rows_read,
    (n >= 10 and n >= 0.2 * rows_read and n >= 3 * runner_up)::integer as is_implausible
from ranked
join ops.files using (file, kind)
where format != 'takeout'
order by n / rows_read desc, file
