-- The three people with most rows in each new file, for the gate.
insert into ingest.busiest
select file, '{kind}', busy.person, busy.n
from (
    select reading_id, unnest(max_by({{person: {person}, n: n}}, (n, {person}), 3)) as busy
    from (
        select reading_id, {person}, count(*) as n
        from changed_parts
        where reason is null and reading_id in (select reading_id from added)
        group by all
    )
    group by reading_id
)
join added using (reading_id);
