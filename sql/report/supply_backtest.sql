from eval.supply_backtest order by cutoff, forecaster != 'fitted', forecaster
