from eval.parity where source = ? and metric = ? order by condition, p_value, parity_difference - chance_difference desc, attribute
