-- Hashes, masks and judges the rows in `given`. A faulty row keeps only its place: its values may
-- lie in the wrong columns, and so be a person's name.
with judged as (
    select *, case when fault is not null then fault {faults} end as reason
    from (select * {derived} from given)
)

select reading_id, unit, place, reason, {staged_values}
from judged
