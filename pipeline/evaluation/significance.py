"""The tests that eval.comparison and eval.study_comparison join."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from pipeline.evaluation.pairs import LEVEL, Pair, holm
from pipeline.storage.database import Connection, replace_table

_MOST_SEEDS = 1_000_000
_COLUMNS = {
    **dict.fromkeys(["scenario", "metric"], pa.string()),
    **dict.fromkeys(["p_value", "p_adjusted"], pa.float64()),
    "is_established": pa.bool_(),
    "seeds_to_settle": pa.int32(),
}


def store_tests(
    connection: Connection,
    table: str,
    pairs: Sequence[Pair],
    stands_alone: Callable[[Pair], bool] = lambda _: False,
) -> None:
    """Corrects over all that share a baseline. A metric that `stands_alone` has its own family."""
    families: dict[Hashable, list[Pair]] = {}
    for pair in pairs:
        families.setdefault((pair.baseline, stands_alone(pair) and pair.metric), []).append(pair)
    rows = [row for family in families.values() for row in family_tests(family)]
    replace_table(connection, table, pa.Table.from_pylist(rows, pa.schema(_COLUMNS)))


def family_tests(family: Sequence[Pair]) -> Iterator[dict[str, Any]]:
    adjusted = holm([pair.p_value for pair in family])
    still_open = sum(p is not None and p > LEVEL for p in adjusted)
    for pair, p in zip(family, adjusted, strict=True):
        can_settle = p is not None and p > LEVEL and pair.mean != 0
        yield {
            "scenario": pair.scenario,
            "metric": pair.metric,
            "p_value": pair.p_value,
            "p_adjusted": p,
            "is_established": p is not None and p <= LEVEL,
            # Holm holds the strongest open difference to this level.
            "seeds_to_settle": _fewest_seeds(pair, LEVEL / still_open) if can_settle else None,
        }


def _fewest_seeds(pair: Pair, level: float) -> int:
    more = range(pair.count + 1, _MOST_SEEDS)
    return more.start + bisect_left(more, True, key=lambda seeds: pair.p_value_on(seeds) <= level)
