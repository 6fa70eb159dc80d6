-- Takes out every key that an added or removed file holds. All live rows with those keys compete.
create or replace temp table touched as
select {key_hash} as key_hash
from changed_parts
where reason is null and reading_id in (select reading_id from added union all select reading_id from removed)
union
select {key_hash} from staged where reason is null and ({always_merged});

create or replace temp table touched_rows as
from staged where reason is null and {key_hash} in (select key_hash from touched);

delete from clean.{kind} where {key_hash} in (select key_hash from touched);
delete from clean.rejects where kind = '{kind}' and record_id in (select {record_id} from touched_rows);

create or replace temp view candidates as
from touched_rows where reading_id in (select reading_id from live);
