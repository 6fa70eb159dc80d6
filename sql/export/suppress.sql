-- A row is suppressed if too few people stand behind it. Where rows add up to a known total, the
-- next smallest go too, until the remainder hides at least two rows and enough people.
with

sized as (
    select *, rowid as place, coalesce({people}, 0) as people_behind from {table} as t
),

ranked as (
    select
        *,
        people_behind < getvariable('min_group') as is_small,
        count(*) filter (people_behind < getvariable('min_group')) over (partition by {parts_of}) as small_rows,
        count(*) over smaller as smaller_rows,
        coalesce(sum(people_behind) over smaller, 0) as smaller_people
    from sized
    window smaller as (
        partition by {parts_of} order by people_behind, {labels}
        rows between unbounded preceding and 1 preceding
    )
),

judged as (
    select
        *,
        is_small or (small_rows > 0 and (smaller_rows < 2 or smaller_people < getvariable('min_group')))
            as is_suppressed
    from ranked
)

select {columns}, is_suppressed from judged order by place
