from eval.parity where source = ? and metric = 'normalised_accuracy' order by condition, p_value, parity_difference - chance_difference desc, attribute
