select
    '{kind}' as name,
    count(*) as rows,
    count(*) filter ({lacks_value}) + (
        -- Grouping hashes first spares a table of every key.
        select count(*) - count(distinct row({key}))
        from clean.{kind}
        where {key_hash} in (select {key_hash} from clean.{kind} group by all having count(*) > 1)
    ) as bad_keys
from clean.{kind}
