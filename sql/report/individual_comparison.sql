from eval.individual_comparison where source = ? and baseline <> 'majority' order by all
