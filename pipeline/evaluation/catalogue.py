"""Every metric's declaration: the built-in ones in the dbt project, and the user's own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import InputError
from pipeline.evaluation.own_sql import OwnQuery, own_queries
from pipeline.evaluation.settings import DecisionSettings
from pipeline.project_files import DBT_PROJECT
from pipeline.settings.options import suggest
from pipeline.storage.tables import read_yaml

_BUILT_IN = DBT_PROJECT / "models" / "intermediate" / "evaluate" / "by_run" / "_metrics.yml"

_UNITS = ("count", "share", "bits", "hours", "number")
_DIRECTIONS = {
    "higher": ("higher", "high", "up", "more", "increase", "max", "maximise", "maximize"),
    "lower": ("lower", "low", "down", "less", "fewer", "decrease", "min", "minimise", "minimize"),
}


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    meaning: str
    side: str
    unit: str
    direction: str | None  # a user's metric may have none, and is then never better or worse
    range: tuple[float | None, float | None] = (None, None)
    only_if: str | None = None
    own: OwnQuery | None = None

    @property
    def sign(self) -> int:
        """Of a change for the better."""
        return {"higher": 1, "lower": -1, None: 0}[self.direction]


def built_in_metrics() -> dict[str, Metric]:
    return {
        column["name"]: Metric(
            column["name"],
            meaning=column["description"],
            **model["config"]["meta"],
            **column["config"]["meta"],
        )
        for model in read_yaml(_BUILT_IN)["models"]
        for column in model["columns"]
        if "config" in column
    }


def all_metrics(beside: Path, decision: DecisionSettings) -> dict[str, Metric]:
    """Those of `beside`/metrics/ come last. It refuses a [decision] that they cannot serve."""
    metrics = built_in_metrics()
    for query in own_queries(beside, "metrics"):
        if query.name in metrics:
            raise InputError(f"{query.file}: there is already a metric of that name. Rename it.")
        metrics[query.name] = _own_metric(query)
    for name in decision.named:
        if name not in metrics:
            raise InputError(f"[decision]: {meant_metric(name, metrics)}")
        _require_a_worse_side(metrics[name], (decision.guardrails or {}).get(name, 0))
    return metrics


def meant_metric(name: str, metrics: Mapping[str, Metric]) -> str:
    """Say that it is unknown, and what may have been meant."""
    labels = {metric.label.lower(): key for key, metric in metrics.items()}
    meant = labels.get(name.lower().replace("_", " "), name)
    return (
        f"'{name}' is not a metric, and there is no metrics/{name}.sql beside the settings; "
        f"{suggest(meant, list(metrics))}"
    )


def _require_a_worse_side(metric: Metric, margin: float) -> None:
    if metric.own and not metric.direction:
        raise InputError(
            f"[decision] uses {metric.name}, but {metric.own.file} has no direction. Begin it with "
            "'-- direction: higher' or '-- direction: lower', whichever is better."
        )
    if margin * metric.sign > 0:
        raise InputError(
            f"[decision]: {metric.direction} is better for {metric.name}, so its guardrail of "
            f"{margin:g} would demand a gain. To allow a loss of {abs(margin) * 100:g}%, write "
            f"{-margin:g}. To demand a gain, make it the primary metric."
        )


def _direction(query: OwnQuery) -> str | None:
    if not (given := query.header.get("direction", query.header.get("better"))):
        return None
    word = re.split(r"[^a-z]", given.lower())[0]
    direction = next((name for name, words in _DIRECTIONS.items() if word in words), None)
    if direction is None or re.search("worse|bad", given.lower()):
        raise InputError(
            f"{query.file}: the direction '{given}' is unclear. Give 'higher' or 'lower', "
            "whichever is better."
        )
    return direction


def _own_metric(query: OwnQuery) -> Metric:
    header = query.header
    unit = header.get("unit", "number").lower()
    return Metric(
        query.name,
        label=header.get("label", query.name),
        meaning=header.get("meaning", f"From {query.file}."),
        side="own",
        unit=unit if unit in _UNITS else "number",
        direction=_direction(query),
        own=query,
    )
