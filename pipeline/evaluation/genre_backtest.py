"""eval.genre_backtest: each creator's simulated genres against its real later ones.

Pooled over creators, any drift toward the commonest genre would look like foresight.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy.special import rel_entr

from pipeline.evaluation.pairs import LEVEL
from pipeline.project_files import read_sql
from pipeline.simulation.arrays import Floats
from pipeline.storage.database import Connection
from pipeline.storage.tables import store_rows

_RESAMPLES = 50


def store_genre_backtest(connection: Connection) -> None:
    counts = connection.execute(read_sql("evaluation/genre_counts")).df()
    store_rows(connection, "eval.genre_backtest", list(_rows(counts)))


def _rows(counts: pd.DataFrame) -> Iterator[dict[str, Any]]:
    genres = counts["genre"].unique()

    def by_genre(rows: pd.DataFrame, *index: str) -> pd.DataFrame:
        wide = rows.pivot(index=list(index), columns="genre", values="items")
        return wide.reindex(columns=genres).fillna(0)

    earlier, later = (
        by_genre(counts[counts["side"] == side], "creator_id") for side in ("earlier", "later")
    )
    for scenario, own in counts.groupby("scenario"):
        made = by_genre(own, "creator_id", "seed")
        creators = made.index.get_level_values("creator_id")
        real, past = (side.loc[creators].to_numpy() for side in (later, earlier))
        scores = {
            "divergence": _divergence(made.to_numpy(), real),
            "history_divergence": _resampled(past, made.to_numpy().sum(axis=1), real),
        }
        by_creator = pd.DataFrame(scores).groupby(creators).mean()
        gaps = (by_creator["divergence"] - by_creator["history_divergence"]).to_numpy()
        row: dict[str, Any] = {name: by_creator[name].mean() for name in scores}
        row |= {"scenario": scenario, "difference": gaps.mean(), "creators": len(gaps)}
        if len(gaps) > 1:
            margin = scipy.stats.t.isf(LEVEL / 2, len(gaps) - 1) * scipy.stats.sem(gaps)
            row |= {"ci_low": gaps.mean() - margin, "ci_high": gaps.mean() + margin}
        yield row


def _resampled(past: Floats, sizes: Floats, real: Floats) -> Floats:
    """Few items diverge more by chance, so history is scored on as many as the run made."""
    rng, shares = np.random.default_rng(0), _shares(past)
    drawn = (rng.multinomial(sizes.astype(int), shares) for _ in range(_RESAMPLES))
    return np.asarray(np.mean([_divergence(one.astype(float), real) for one in drawn], axis=0))


def _divergence(ours: Floats, theirs: Floats) -> Floats:
    """Jensen-Shannon, base 2, by row. SciPy's takes a root, which rounding can make undefined."""
    middle = (_shares(ours) + _shares(theirs)) / 2
    nats = rel_entr(_shares(ours), middle) + rel_entr(_shares(theirs), middle)
    return np.asarray(nats.sum(axis=1) / (2 * np.log(2)))


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
