from eval.study_comparison where study = $1
