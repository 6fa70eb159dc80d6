select
    run_id,
    period,
    1 - list_sum(list(slate_relevance order by step)) / nullif(list_sum(list(best_relevance order by step)), 0) as value
from window_steps
group by all
