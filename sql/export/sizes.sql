-- How many people stand behind each scenario, and behind each of its genres. A simulated creator or
-- viewer stands for a real one.
create or replace temp table scenario_sizes as
select scenario, min(least(creators, viewers)) as people from sim.runs where is_current group by scenario;

create or replace temp table genre_sizes as
select scenario, genre, count(distinct creator_id) as people
from sim.items
inner join sim.runs using (run_id)
where is_current
group by all;
