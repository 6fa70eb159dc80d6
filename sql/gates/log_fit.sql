select
    (select count(*) from models.log_measures where not isfinite(value))
        + (select count(*) from models.position_effect where not isfinite(factor) or factor <= 0)
        + (select count(*) from eval.click_prediction where not isfinite(log_loss)) as broken,
    (select count(*) from models.position_effect) as slots,
    (select count(*) from models.position_effect where is_confounded) as confounded,
    (select count(*) from eval.click_prediction) as scored,
    (select count(*) from eval.click_prediction where ci_high < 0) as beaten
