"""The order of an evaluation: dbt, then metrics and tests in Python, then dbt again."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import stats

from pipeline.evaluation.ab_test import ab_rows
from pipeline.evaluation.catalogue import Metric, all_metrics, built_in_metrics
from pipeline.evaluation.measured_runs import keep_measured, keeping_measured
from pipeline.evaluation.measuring import LONG_TERM, measure_built_in, measure_own
from pipeline.evaluation.pairs import LEVEL, Pair, load_pairs
from pipeline.evaluation.significance import store_tests
from pipeline.evaluation.verdicts import store_verdicts
from pipeline.settings.model import Settings
from pipeline.storage.database import Connection, connect, records, replace_table
from pipeline.storage.dbt import build_models
from pipeline.storage.tables import store_rows

# A model that reads a metric or a test, however indirectly, waits for the second run of dbt.
_AFTER_PYTHON = [f"source:inputs.{n}+" for n in ("metric_values", "metric_tests", "study_tests")]
_STUDY_OUTCOMES = "from private.int_study_values where step is null"


def build_tables(
    database: Path, settings: Settings, beside: Path, models: Sequence[str] = ("tag:evaluate",)
) -> None:
    """The verdicts, and the dbt `models`, from the sim tables. `beside` may hold metrics/."""
    metrics = all_metrics(beside, settings.decision)
    has_studies = any(scenario.study for scenario in settings.scenarios.values())
    has_studies &= "tag:evaluate" in models
    left_out = [] if has_studies else ["tag:studies"]  # even empty, each takes time
    with connect(database) as connection:
        store_t_quantiles(connection, max(s.simulation.seeds for s in settings.scenarios.values()))
        evaluation = pa.Table.from_pylist([settings.evaluation.model_dump()])
        replace_table(connection, "inputs.evaluation_settings", evaluation)
    with keeping_measured(database, settings.evaluation.model_dump_json()) as kept:
        build_models(database, models, [*_AFTER_PYTHON, *left_out], full_refresh=not kept)
        with connect(database) as connection:
            measured = measure_built_in(connection, metrics, settings.decision.named, kept)
    if own := [metric.own for metric in measured if metric.own]:
        measure_own(database, own)
    with connect(database) as connection:
        pairs = load_pairs(connection, LONG_TERM)
        _store_metric_tests(connection, pairs, metrics)
        store_verdicts(
            connection,
            settings.decision,
            metrics,
            "(from inputs.metric_values join private.stg_runs using (run_id))",
        )
        store_rows(connection, "eval.ab_test", list(ab_rows(connection, pairs)))
        if has_studies:
            store_study_tests(connection)
    later = [f"{model},{waiting}" for model in models for waiting in _AFTER_PYTHON]
    build_models(database, later, left_out)


def metrics_of_one_run(database: Path) -> dict[str, float | None]:
    """The built-in ones, where the sim tables hold a single run."""
    with connect(database) as connection:
        keep_measured(connection, [])
    build_models(database, ["+long_term,tag:evaluate"], _AFTER_PYTHON)
    with connect(database) as connection:
        measure_built_in(connection, built_in_metrics())
        rows = records(connection, f"{LONG_TERM} order by metric")
    return {row["metric"]: row["value"] for row in rows}


def store_t_quantiles(connection: Connection, most_seeds: int) -> None:
    degrees = np.arange(1, most_seeds + 1)
    quantiles = {"degrees_of_freedom": degrees, "critical": stats.t.ppf(1 - LEVEL / 2, degrees)}
    replace_table(connection, "inputs.student_t", pa.table(quantiles))


def store_study_tests(connection: Connection) -> None:
    pairs = load_pairs(connection, _STUDY_OUTCOMES, is_relative=False)
    store_tests(connection, "inputs.study_tests", pairs)


def _store_metric_tests(
    connection: Connection, pairs: Sequence[Pair], metrics: Mapping[str, Metric]
) -> None:
    runs = {run["scenario"]: run for run in records(connection, "from private.stg_runs")}

    def stands_alone(pair: Pair) -> bool:
        """So that adding a metric, or a scenario that brings one, changes no other's test."""
        metric, sides = metrics[pair.metric], (pair.scenario, pair.baseline)
        if metric.only_if:
            return not any(runs[side][metric.only_if] for side in sides)
        return metric.own is not None

    store_tests(connection, "inputs.metric_tests", pairs, stands_alone)
