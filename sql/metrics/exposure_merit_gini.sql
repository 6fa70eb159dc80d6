with creators as (
    select run_id, period, exposures, interactions_per_item * rate as merit
    from window_creators
    inner join private.int_real_creators using (creator_id)
)

-- Rounding can take the Gini of equal ratios just below 0.
select run_id, period, abs(gini(list_sort(list(exposures / merit)))) as value
from creators
where merit > 0
group by all
