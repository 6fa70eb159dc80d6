-- Leaves in inputs.metric_values only the runs in $1 that have every metric in $2, and those metrics.
delete from inputs.metric_values
where not list_contains($2::varchar[], metric)
    or run_id not in (
        select run_id
        from inputs.metric_values
        where run_id in (select unnest($1::varchar[])) and list_contains($2::varchar[], metric)
        group by run_id
        having count(distinct metric) = len($2::varchar[])
    )
