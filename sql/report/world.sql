from models.world order by rowid
