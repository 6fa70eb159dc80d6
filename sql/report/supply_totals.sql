from eval.supply_totals order by cutoff, fact desc
