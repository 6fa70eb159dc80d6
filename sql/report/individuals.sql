select fidelity.*, paired.difference, paired.ci_low as difference_low, paired.ci_high as difference_high
from eval.individual_fidelity as fidelity
left join (from eval.individual_comparison where baseline = 'majority') as paired using (source, condition)
order by source, condition
