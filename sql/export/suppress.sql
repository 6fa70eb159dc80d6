-- A row is suppressed if too few people stand behind it. Where rows add up to a known total, the
-- next smallest go too, until the remainder hides at least two groups and enough people. Those who
-- are in the total but in no row are one such group.
with

sized as (
    select *, rowid as place, coalesce({people}, 0) as people_behind, {total} as people_in_total
    from {table} as t
),

ranked as (
    select
        *,
        people_behind < getvariable('min_group') as is_small,
        greatest(people_in_total - sum(people_behind) over whole, 0) as unlisted,
        bool_or(is_small) over whole or unlisted between 1 and getvariable('min_group') - 1 as needs_cover,
        count(*) over smaller + sign(unlisted) as smaller_groups,
        coalesce(sum(people_behind) over smaller, 0) + unlisted as smaller_people
    from sized
    window
        whole as (partition by {parts_of}),
        smaller as (
            partition by {parts_of} order by people_behind, place
            rows between unbounded preceding and 1 preceding
        )
),

judged as (
    select
        *,
        is_small or (needs_cover and (smaller_groups < 2 or smaller_people < getvariable('min_group')))
            as is_suppressed
    from ranked
)

select {columns}, is_suppressed from judged order by place
