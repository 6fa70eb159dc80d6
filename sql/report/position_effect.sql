from models.position_effect order by position
