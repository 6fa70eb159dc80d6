-- The last fifth of the impressions begins at test_from.
with minutes as (
    select minute, sum(n) over (order by minute) - n as earlier, sum(n) over () as total
    from (select date_trunc('minute', shown_at) as minute, count(*) as n from log group by all)
)

select
    min(minute) filter (earlier >= 0.8 * total) as test_from,
    count(distinct minute::date) as days
from minutes
