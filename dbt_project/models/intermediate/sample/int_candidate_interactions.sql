-- Step 2: the interactions on those items of each user that has enough.
with interest as not materialized (
    select interest.*, items.creator_id
    from {{ ref('stg_interest') }} as interest
    inner join {{ ref('int_candidate_items') }} as items using (item_id)
    where {{ before_cutoff('interest.published_at') }}
),

-- Nobody has more interactions than signs of interest, so this cheap count sets most users aside.
frequent_users as (
    select user_id
    from interest
    group by user_id
    having count(*) >= {{ sample_setting('min_interactions_per_user') }}
),

interactions as (
    select
        user_id,
        item_id,
        creator_id,
        min(published_at) as interacted_at,
        min(list_position) as list_position
    from interest
    semi join frequent_users using (user_id)
    group by all
)

select *
from interactions
qualify count(*) over (partition by user_id) >= {{ sample_setting('min_interactions_per_user') }}
