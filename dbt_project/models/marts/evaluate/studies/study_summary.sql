{{ mean_over_seeds(ref('int_study_values'), 'study, scenario, step, metric') }}
order by study, scenario, metric, step
