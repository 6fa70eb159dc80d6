"""The bootstrap intervals that the dbt tables join, since SQL would resample too slowly."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.people.prediction.intervals import interval, parity, ratio, resampled_means
from pipeline.people.settings import IndividualSettings
from pipeline.project_files import read_sql
from pipeline.simulation.arrays import Floats
from pipeline.simulation.streams import Streams
from pipeline.storage.database import Connection, records, replace_table

Row = dict[str, Any]

_ENDS = "accuracy_low accuracy_high retest_low retest_high normalised_low normalised_high"
_TABLES = {  # text columns, and numbers
    "score_intervals": ("source condition attribute subgroup", _ENDS),
    "paired_intervals": ("source condition baseline", "ci_low ci_high"),
    "parity_tests": (
        "source condition attribute metric",
        "ci_low ci_high chance_difference p_value",
    ),
}


def store_intervals(connection: Connection, settings: IndividualSettings) -> None:
    rows: dict[str, list[Row]] = {name: [] for name in _TABLES}
    groups = records(connection, read_sql("individuals/score_groups"))
    for _, siblings in groupby(groups, lambda g: (g["source"], g["condition"], g["attribute"])):
        compared = []
        for group in siblings:
            values = np.array([group["accuracy"], group["retest"]], float).T  # NaN with one wave
            # By the subgroup's name, so that subgroups are resampled apart, and conditions alike.
            rng = Streams(settings.seed).stream(f"bootstrap {group['subgroup']}")
            means = resampled_means(values, rng)
            rows["score_intervals"].append(group | _score_intervals(means, len(values)))
            if len(values) >= settings.min_subgroup and values[:, 1].any():
                compared.append((values, means))
        if len(compared) > 1:
            rows["parity_tests"] += [group | row for row in _parity(compared, settings.seed)]
    for pair in records(connection, read_sql("individuals/paired_groups")):
        gains = np.array(pair["difference"])[:, None]
        means = resampled_means(gains, Streams(settings.seed).stream("bootstrap"))
        low, high = interval(means[:, 0], len(gains))
        rows["paired_intervals"].append(pair | {"ci_low": low, "ci_high": high})
    for name, (texts, numbers) in _TABLES.items():
        columns = dict.fromkeys(texts.split(), pa.string())
        schema = pa.schema(columns | dict.fromkeys(numbers.split(), pa.float64()))
        replace_table(connection, f"inputs.{name}", pa.Table.from_pylist(rows[name], schema))
    least = pa.table({"min_subgroup": [settings.min_subgroup]})
    replace_table(connection, "inputs.individual_settings", least)


def _score_intervals(means: Floats, people: int) -> Row:
    accuracy, retest = means.T
    ends = (end for m in (accuracy, retest, ratio(accuracy, retest)) for end in interval(m, people))
    return dict(zip(_ENDS.split(), ends, strict=True))


def _parity(groups: list[tuple[Floats, Floats]], seed: int) -> Iterator[Row]:
    scores = {
        "accuracy": (
            [np.column_stack([values[:, 0], np.ones(len(values))]) for values, _ in groups],
            [means[:, 0] for _, means in groups],
        ),
        "normalised_accuracy": (
            [values for values, _ in groups],
            [ratio(*means.T) for _, means in groups],
        ),
    }
    if np.isnan(groups[0][0]).any():
        del scores["normalised_accuracy"]
    for metric, (values, resampled) in scores.items():
        yield vars(parity(values, resampled, Streams(seed).stream("parity"))) | {"metric": metric}
