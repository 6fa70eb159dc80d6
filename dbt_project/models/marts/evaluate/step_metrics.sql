with wide as (
    select
        runs.scenario,
        runs.seed,
        step,
        watches::double as watches,
        watches / nullif(impressions, 0) as click_rate,
        creators_remaining::double as creators_remaining,
        viewers_remaining::double as viewers_remaining,
        pool_size::double as pool_size,
        if(is_fitted, items_made, null)::double as uploads
    from {{ source('sim', 'steps') }}
    inner join {{ ref('stg_runs') }} as runs using (run_id)
),

long as (
    select * from wide unpivot (value for metric in (watches, click_rate, creators_remaining, viewers_remaining, pool_size, uploads))
)

{{ mean_over_seeds('long', 'scenario, step, metric') }}
order by scenario, metric, step
