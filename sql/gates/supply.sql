with latest as (
    select max(cutoff) as cutoff from eval.supply_totals
)

select
    (select count(*) from eval.creator_forecast) as forecasts,
    (
        select count(distinct channel_id) from clean.videos, latest
        where published_at >= cutoff - 365 and published_at < cutoff
    ) as recent_channels,
    (
        select count(*) from eval.creator_forecast
        where not coalesce(
            upload_chance between 0 and 1
                and expected_upload_days between upload_chance and horizon_days + 1e-9,
            false
        )
    )
    + (select count(*) from eval.supply_backtest where not coalesce(isfinite(log_loss), false))
    + (select count(*) from eval.supply_totals where not coalesce(isfinite(forecast), false))
        as out_of_range,
    (select count(distinct cutoff) from eval.supply_backtest) as cutoffs,
    (select count(distinct cutoff) from eval.supply_backtest where ci_high < 0) as beaten
