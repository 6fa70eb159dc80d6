from models.log_measures
