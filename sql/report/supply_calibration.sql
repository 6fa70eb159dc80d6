from eval.supply_calibration where forecaster != 'constant' order by forecaster, chance_from
