{{ config(tags='sample') }}

-- Every sign of interest in a known video. An impression is one only if clicked.
select user_id, item_id, published_at, list_position
from {{ ref('stg_viewer_comments') }}

union all

select viewer_id, video_id, shown_at, null
from {{ source('clean', 'impressions') }}
semi join {{ source('clean', 'videos') }} using (video_id)
where clicked
