select source, condition, baseline, list(accuracy - baseline_accuracy order by person_id) as difference
from private.int_paired_scores
group by source, condition, baseline
order by source, condition, baseline
