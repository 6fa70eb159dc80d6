from eval.daily_changes
where list_contains($1, scenario) and metric = $2 and change is not null
order by list_position($1, scenario), last_day, first_day
