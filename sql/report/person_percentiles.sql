-- No extreme, since that would be one person's score.
with percentiles as (
    select
        quantile_cont(accuracy, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]) as accuracy,
        quantile_cont(retest, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]) as retest
    from eval.person_fidelity
    where source = ? and condition = ?
)

select 10 * tenth as percentile, accuracy[tenth] as accuracy, retest[tenth] as retest
from percentiles, range(1, 10) as tenths (tenth)
order by percentile
