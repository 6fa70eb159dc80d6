"""eval.ab_test: what a test on some viewers would have said, beside the full launch."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pipeline.evaluation.pairs import Pair, load_pairs
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, records

_AT_THE_END = """
    select scenario, seed, metric, value
    from inputs.metric_values join private.stg_runs using (run_id) where period = 'end'
"""


def ab_rows(connection: Connection, launches: Sequence[Pair]) -> Iterator[dict[str, Any]]:
    if not (tests := records(connection, read_sql("evaluation/ab_test"))):
        return
    whole, end = (
        {(pair.scenario, pair.metric): pair for pair in pairs}
        for pairs in (launches, load_pairs(connection, _AT_THE_END))
    )
    for row in tests:
        key, seeds = (row["scenario"], row["metric"]), row["seeds"]
        if key not in whole:  # the world has no such metric
            continue
        sides = (np.array(row[side]) for side in ("treated", "expected"))
        test = _change(Pair(key[0], whole[key].baseline, key[1], np.array(seeds), *sides))
        launch = _change(whole[key].on(seeds))
        yield row | {
            "baseline": whole[key].baseline,
            "seeds": len(seeds),
            **dict(zip(("ab_difference", "ab_ci_low", "ab_ci_high"), test, strict=True)),
            **dict(
                zip(("launch_difference", "launch_ci_low", "launch_ci_high"), launch, strict=True)
            ),
            "end_difference": _change(end[key].on(seeds))[0] if key in end else None,
            "agreement": {1: "agree", -1: "opposite", 0: "unclear"}[_sign(test) * _sign(launch)],
        }


def _change(pair: Pair) -> tuple[float | None, float | None, float | None]:
    """Relative, with its interval."""
    return pair.relative


def _sign(change: tuple[float | None, float | None, float | None]) -> int:
    _, low, high = change
    return 0 if low is None or high is None else (low > 0) - (high < 0)
