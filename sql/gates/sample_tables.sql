with per_user as (
    select user_id, count(item_id) as interactions
    from small_youtube.users
    left join small_youtube.interactions using (user_id)
    group by user_id
)

select
    (select count(*) from small_youtube.users) as users,
    (select count(*) from small_youtube.creators) as creators,
    (select count(distinct genre) from small_youtube.items) as genres,
    (select coalesce(min(interactions), 0) from per_user) as fewest_interactions,
    (select coalesce(max(n), 0) from (select count(*) as n from small_youtube.items group by creator_id)) as most_items,
    (select count(*) - count(items_per_day) from small_youtube.creators) as without_rate,
    (select coalesce(avg(interactions), 0) from per_user) / (select greatest(count(*), 1) from small_youtube.items) as density
