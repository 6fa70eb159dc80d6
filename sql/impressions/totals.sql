-- For each set of viewers. Visits are those of the viewers that runs simulate.
with visits as (
    select part, count(*) as visits, count(distinct viewer_id) as visitors
    from (
        select distinct viewer_id, part, shown_at::date
        from log inner join viewers using (viewer_id) semi join private.log_viewers on user_id = viewer_id
    )
    group by part
)

select
    sum(shown)::double as shown,
    sum(clicks)::double as clicks,
    sum(watches)::double as watches,
    sum(seconds::decimal(28, 3))::double as seconds,
    coalesce(any_value(visits), 0)::double as visits,
    coalesce(any_value(visitors), 0)::double as visitors
from viewers
left join visits using (part)
group by part
order by part
