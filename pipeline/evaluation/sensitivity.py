"""How the comparisons of the fitted world depend on what each seed drew."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pipeline.evaluation.interval_shares import share_rows
from pipeline.evaluation.pairs import Pair
from pipeline.evaluation.tipping_points import tipping_rows
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, records
from pipeline.storage.tables import store_rows


def store_sensitivity(connection: Connection, pairs: Sequence[Pair]) -> None:
    by_scenario: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for row in records(connection, read_sql("evaluation/seed_traits")):
        by_scenario[row["scenario"]][row["parameter"]][row["seed"]] = row["value"]
    tipping_points, shares = [], []
    for pair in pairs:
        drawn = {
            name: np.array([by_seed[seed] for seed in pair.seeds.tolist()])
            for name, by_seed in by_scenario[pair.scenario].items()
        }
        tipping_points += list(tipping_rows(pair, drawn))
        shares += list(share_rows(pair, drawn))
    store_rows(connection, "eval.tipping_points", tipping_points)
    store_rows(connection, "eval.interval_shares", shares)
