select genre_backtest.*
from eval.genre_backtest
inner join sim.scenarios using (scenario)
order by difference, position
