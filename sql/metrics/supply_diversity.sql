with made as (
    select run_id, period, genre, count(*) as n
    from sim.items
    inner join windows using (run_id)
    where step between first_step and last_step
    group by all
)

select run_id, period, entropy_bits(share) as value
from (select *, n / sum(n) over (partition by run_id, period) as share from made)
group by run_id, period
