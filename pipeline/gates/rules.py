"""Runs a gate's rules through Great Expectations, and words the results."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.data_context.types.base import ProgressBarsConfig

from pipeline.gates.check import Check
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection

REBUILD = (
    "Delete build.duckdb under work/ in the data folder and run again; if it recurs, report it."
)

_ROWS_NAMED = 3

# It sets this one to INFO, and would tell the terminal of each temporary folder.
logging.getLogger("great_expectations.data_context.types.base").setLevel(logging.WARNING)


@dataclass(frozen=True)
class Rule:
    name: str  # what is expected
    expectation: gxe.Expectation
    problem: str  # formatted with each row that breaks the rule
    advice: str
    severity: Literal["error", "warning"] = "error"


def within(column: str, low: float | None = None, high: float | None = None) -> gxe.Expectation:
    return gxe.ExpectColumnValuesToBeBetween(column=column, min_value=low, max_value=high)


def zero(column: str) -> gxe.Expectation:
    return within(column, 0, 0)


def equal(first: str, second: str) -> gxe.Expectation:
    return gxe.ExpectColumnPairValuesToBeEqual(
        column_A=first, column_B=second, ignore_row_if="neither"
    )


def unique(column: str) -> gxe.Expectation:
    return gxe.ExpectColumnValuesToBeUnique(column=column)


def some_rows() -> gxe.Expectation:
    """An empty frame passes every expectation on its values."""
    return gxe.ExpectTableRowCountToBeBetween(min_value=1)


def measure(connection: Connection, query: str) -> pd.DataFrame:
    """The rows of `sql/gates/<query>.sql`. Large tables are validated through such aggregates."""
    return connection.execute(read_sql(f"gates/{query}")).df()


def validate(frame: pd.DataFrame, *rules: Rule) -> list[Check]:
    frame = frame.reset_index(drop=True)
    return [_check(rule, broken, frame) for rule, broken in _broken_rows(frame, rules)]


def validate_rows(frame: pd.DataFrame, *rules: Rule) -> list[list[Check]]:
    """For each row, the checks that it would get alone."""
    found = _broken_rows(frame := frame.reset_index(drop=True), rules)
    return [
        [_check(rule, [row] if row in (broken or ()) else None, frame) for rule, broken in found]
        for row in range(len(frame))
    ]


def _broken_rows(frame: pd.DataFrame, rules: Sequence[Rule]) -> list[tuple[Rule, list[int] | None]]:
    """None for a rule that holds, and no rows for one that the frame breaks as a whole."""
    suite = gx.ExpectationSuite(name="gate")
    batch = _batches().get_batch({"dataframe": frame})
    suite.expectations = [
        rule.expectation.copy(update={"meta": {"rule": rule.name}}) for rule in rules
    ]
    results = batch.validate(suite, result_format="COMPLETE").results
    by_rule = {result.expectation_config.meta["rule"]: result for result in results}
    return [(rule, _unexpected(rule, by_rule[rule.name])) for rule in rules]


@cache
def _batches() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("gates").add_dataframe_asset("frame")
    return asset.add_batch_definition_whole_dataframe("whole")


def _unexpected(rule: Rule, result: Any) -> list[int] | None:
    if result.success:
        return None
    if not result.result:
        raise RuntimeError(f"The check '{rule.name}' could not run: {result.exception_info}")
    return list(result.result.get("unexpected_index_list") or ())


def _check(rule: Rule, rows: list[int] | None, frame: pd.DataFrame) -> Check:
    if rows is None:
        return Check(rule.name, rule.severity, passed=True)
    broken: Sequence[Mapping[Any, Any]] = frame.loc[rows].to_dict("records") if rows else [{}]
    problems = [rule.problem.format(**row) for row in broken[:_ROWS_NAMED]]
    if len(broken) > _ROWS_NAMED:
        problems.append(f"({len(broken) - _ROWS_NAMED} more like this.)")
    return Check(rule.name, rule.severity, False, " ".join([*problems, rule.advice]).strip())
