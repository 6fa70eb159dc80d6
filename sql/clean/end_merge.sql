-- Rows read are counted by the reader, rows kept from the staged parts, and rejects from their
-- table, so a row lost between any two of them shows as a sum that does not add up.
delete from ops.files;

insert into ops.files
with

valid as (select file, kind, n from valid_rows join live using (reading_id)),

rejected as (
    select
        file,
        kind,
        count(*) as n,
        count(*) filter (is_fault) as faults,
        count(record_id) as outranked
    from clean.rejects
    group by all
)

select
    file, format, kind, status, note, rows_read,
    coalesce(valid.n, 0) - coalesce(outranked, 0),
    coalesce(rejected.n, 0),
    coalesce(faults, 0),
    unused_columns
from given_log
left join valid using (file, kind)
left join rejected using (file, kind)
order by file, kind;

delete from ingest.merged;
insert into ingest.merged from live;

drop view if exists temp.owners;
drop view if exists temp.candidates;
drop view if exists temp.staged;
drop view if exists temp.changed_parts;
drop table if exists temp.touched_rows;
drop table if exists temp.touched;
drop table if exists temp.contested;
drop table if exists temp.copies;
drop table if exists temp.rivals;
drop table if exists temp.ranks;
drop table if exists temp.forgotten_parents;
drop table temp.valid_rows;
drop table temp.added;
drop table temp.removed;
drop table temp.live;
