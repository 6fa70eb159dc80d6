-- Whether each row of `given` is forgotten, and what is left of it if so.
select coalesce({is_forgotten}, false) as is_forgotten, 'forgotten' as fault {forgotten_values}
from (select *, row_number() over () as row_order {derived} from given)
order by row_order
