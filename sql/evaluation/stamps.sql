-- Each evaluated run, with all that its own figures rest on. $1 stands for the settings.
select concat_ws(' ', stamp, (select key from private.receipts where stage = 'sample'), $1::varchar), run_id
from private.loaded_runs
inner join sim.runs on run_id = split_part(stamp, ' ', 2)
where is_current and status = 'finished'
