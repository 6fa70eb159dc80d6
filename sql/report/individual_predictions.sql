select source, condition, max(model) as model, count(*) as answers, count(fallback_reason) as fallbacks
from individuals.predictions
group by source, condition
order by source, condition
