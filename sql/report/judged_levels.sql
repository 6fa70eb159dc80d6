-- Each scenario's mean of one metric, in the period that eval.comparison tests.
select scenario, avg(value order by seed) as mean
from eval.period_values
where metric = $1 and value is not null
    and period = (select coalesce(min(period), 'all') from eval.comparison where metric = $1)
group by scenario
