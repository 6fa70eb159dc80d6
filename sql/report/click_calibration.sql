select
    model as forecaster,
    predicted_rate as forecast_share,
    real_rate as real_share,
    1.96 * sqrt(real_rate * (1 - real_rate) / impressions) as margin,
    greatest(real_rate - margin, 0) as ci_low,
    least(real_rate + margin, 1) as ci_high
from eval.click_calibration
order by model, tenth
