select scenario, metric, step as x, mean, ci_low, ci_high from eval.study_summary where study = $1 order by all
