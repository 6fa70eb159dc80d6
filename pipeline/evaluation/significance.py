"""Paired tests of many metrics at once, corrected by Holm's method."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from pipeline.evaluation.pairs import LEVEL, Pair, holm
from pipeline.storage.database import Connection, replace_table

TEST_COLUMNS = {
    **dict.fromkeys(["scenario", "metric"], pa.string()),
    **dict.fromkeys(["p_value", "p_adjusted"], pa.float64()),
    "is_established": pa.bool_(),
}


def store_tests(connection: Connection, table: str, pairs: Sequence[Pair]) -> None:
    rows = [test for _, test in corrected_tests(pairs)]
    replace_table(connection, table, pa.Table.from_pylist(rows, pa.schema(TEST_COLUMNS)))


def corrected_tests(
    pairs: Sequence[Pair], stands_alone: Callable[[Pair], bool] = lambda _: False
) -> Iterator[tuple[Pair, dict[str, Any]]]:
    """Correct over all that share a baseline. A metric that `stands_alone` has its own family."""
    families: dict[Hashable, list[Pair]] = {}
    for pair in pairs:
        families.setdefault((pair.baseline, stands_alone(pair) and pair.metric), []).append(pair)
    for family in families.values():
        for pair, p in zip(family, holm([pair.p_value for pair in family]), strict=True):
            test = {"p_value": pair.p_value, "p_adjusted": p}
            names = {"scenario": pair.scenario, "metric": pair.metric}
            yield pair, names | test | {"is_established": p is not None and p <= LEVEL}
