select * from eval.changes where scenario = $1
