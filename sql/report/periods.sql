select * from eval.period_comparison where scenario = $1
