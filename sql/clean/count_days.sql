select {time}::date - date '1970-01-01' as day, count(*) as rows
from clean.{kind}
where {time} is not null
group by all
order by day
