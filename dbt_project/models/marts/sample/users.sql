with kept as (
    select user_id, signature, count(*) as interactions
    from {{ ref('int_capped_interactions') }}
    inner join {{ ref('int_user_signatures') }} using (user_id)
    group by user_id, signature
    qualify row_number() over (order by {{ seeded_digest('signature', 'cap') }}, signature)
        <= {{ sample_setting('max_users') }}
)

select
    user_id,
    interactions,
    row_number() over (order by {{ seeded_digest('signature', 'cohort') }}, signature) as draw_order,
    signature
from kept
order by draw_order
