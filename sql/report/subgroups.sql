from eval.subgroup_fidelity where source = ? and condition = ? and attribute = ? and is_compared order by coalesce(normalised_accuracy, accuracy) desc, subgroup
