with big_users as (
    select user_id, count(distinct item_id) as interactions
    from {{ ref('stg_interest') }}
    group by user_id
),

counts as (
    select 'big' as dataset, *
    from (select coalesce(sum(interactions), 0)::bigint as interactions, count(*) as users from big_users)
    cross join (
        select count(*) as items, count(distinct channel_id) as creators, count(distinct genre) as genres
        from {{ source('clean', 'videos') }}
    )

    union all

    select 'small', *
    from (select count(*), count(distinct user_id) from {{ ref('interactions') }})
    cross join (select count(*), count(distinct creator_id), count(distinct genre) from {{ ref('items') }})
)

select
    *,
    interactions / nullif(users, 0) as interactions_per_user,
    items / nullif(creators, 0) as items_per_creator,
    {{ sample_setting('is_synthetic') }} as is_synthetic
from counts
order by dataset
