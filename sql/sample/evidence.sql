-- What a creator's profile is derived from. Nothing here depends on any other creator.
with output as (
    select
        creator_id,
        avg(view_count) as mean_views,
        list({item_id: item_id, genre: genre, title: title, description: description, tags: tags} order by recency_rank)
            filter (recency_rank <= 5) as recent_items
    from small_youtube.items
    group by creator_id
),

genres as (
    select creator_id, list({genre: genre, share: share} order by share desc, genre) as genre_shares
    from (
        select creator_id, genre, count(*) / sum(count(*)) over (partition by creator_id) as share
        from small_youtube.items
        group by creator_id, genre
    )
    group by creator_id
),

replies as (
    select items.creator_id, list(text order by comments.published_at desc, text)[:5] as recent_replies
    from clean.comments
    inner join small_youtube.items on items.item_id = comments.video_id
    where is_creator_reply and trim(text) <> ''
        and coalesce(comments.published_at < (select cutoff from inputs.sample_settings), true)
    group by items.creator_id
)

select *
from small_youtube.creators
inner join output using (creator_id)
inner join genres using (creator_id)
left join replies using (creator_id)
order by draw_order
