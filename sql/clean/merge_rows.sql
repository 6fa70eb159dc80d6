create or replace temp table rivals as
select candidates.*, file, row_number() over (partition by {key} order by {precedence}) as rank
from candidates
join live using (reading_id)
where {key_hash} in (select key_hash from contested);

-- Two inserts, since a union would shuffle the files' order, which compresses and scans better.
insert into clean.{kind}
select {columns} from candidates where {key_hash} not in (select key_hash from contested);

-- arg_min passes over nulls, so the other rows fill in what the best one lacks.
insert into clean.{kind}
select {merged_values} from rivals group by {key};

insert into clean.rejects
select file, '{kind}', unit || ' ' || place, 'duplicate', false, {record_id}
from rivals
where rank > 1;
