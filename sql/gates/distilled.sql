select
    *,
    (agreement is null)::integer as is_unscored,
    agreement - majority as lead,
    coalesce(log_loss >= baseline_log_loss, false)::integer as learnt_nothing,
    (pace_decisions is not null and reward_response is null)::integer as lacks_response
from models.distilled
