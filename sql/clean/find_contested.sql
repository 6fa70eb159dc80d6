-- Few keys have rivals, and only those rows are sorted. Hashes keep this small; a collision merely
-- sends a row the longer way.
create or replace temp table contested as
select {key_hash} as key_hash from candidates group by all having count(*) > 1;
