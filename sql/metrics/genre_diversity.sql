with shown as (
    select run_id, period, viewer_id, genre, count(*) as n
    from sim.impressions
    inner join windows using (run_id)
    inner join sim.items using (run_id, item_id)
    where impressions.step between first_step and last_step
    group by all
),

viewers as (
    select run_id, period, viewer_id, entropy_bits(share) as bits
    from (select *, n / sum(n) over (partition by run_id, period, viewer_id) as share from shown)
    group by all
)

select run_id, period, exact_sum(bits) / count(*) as value
from viewers
group by run_id, period
