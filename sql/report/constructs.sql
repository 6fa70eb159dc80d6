-- Items and arms are in the table too, but the report shows their scales and experiments.
select fidelity.*, low, high, origin
from eval.construct_fidelity as fidelity
inner join (from individuals.questions where source = 'panel') using (question)
where scale is null and experiment is null
order by position, condition
