-- By value, since a viewer's id differs from folder to folder.
select source, condition, baseline, list(accuracy - baseline_accuracy order by accuracy - baseline_accuracy) as difference
from private.int_paired_scores
group by source, condition, baseline
order by source, condition, baseline
