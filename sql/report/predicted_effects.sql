from eval.predicted_effects
order by experiment, condition, attribute nulls first, subgroup
