-- A name for each candidate that comes from what they did. A hash differs from folder to folder,
-- and any digest of the raw id could be guessed, so every seeded draw of users goes by this.
with candidates as (
    select distinct user_id from {{ ref('int_capped_interactions') }}
),

-- Their first signs of interest, which neither later data nor the sample's settings change.
beginnings as (
    select user_id, md5(min((published_at, list_position, item_id), 3)::varchar) as beginning
    from {{ ref('stg_interest') }}
    semi join candidates using (user_id)
    where {{ before_cutoff('published_at') }}
    group by user_id
),

deeds as (
    select
        author_id as user_id,
        published_at as done_at,
        concat_ws(':', video_id, published_at, list_position, text, parent_id is null) as deed
    from {{ source('clean', 'comments') }}

    union all

    select viewer_id, shown_at, concat_ws(':', video_id, shown_at, position, clicked, watch_seconds)
    from {{ source('clean', 'impressions') }}
),

-- Those who began alike are told apart by all their rows. If these are equal, so are the users.
conduct as (
    select
        user_id,
        sum(md5_number_lower(deed)) filter ({{ before_cutoff('done_at') }}) as so_far,
        sum(md5_number_lower(deed)) as in_all
    from deeds
    semi join (from beginnings qualify count(*) over (partition by beginning) > 1) as alike using (user_id)
    group by user_id
)

select
    user_id,
    beginning[:16] || '-' || row_number() over (partition by beginning order by so_far, in_all, user_id)
        as signature
from beginnings
left join conduct using (user_id)
