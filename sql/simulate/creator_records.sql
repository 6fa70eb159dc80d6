-- A count of subscribers is a snapshot taken at collection, so in a backtest it would tell of the future.
with firsts as (
    select
        channel_id,
        -- Where its earlier videos are missing, a channel's opening is the better guess.
        min(least(published_at, if(is_history_partial, created_at, null)))::date as first_day,
        max(published_at)::date as last_day
    from clean.videos
    left join clean.channels using (channel_id)
    where coalesce(published_at < $cutoff::date, true)
    group by channel_id
)

select
    channel_id,
    if($cutoff::date is null, subscriber_count, null)::double as subscribers,
    (coalesce($cutoff::date, max(last_day) over () + 1) - first_day)::double as tenure_days
from firsts
left join clean.channels using (channel_id)
order by channel_id
