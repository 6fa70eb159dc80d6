"""The tests that eval.comparison joins: a verdict's own, and exploratory ones for the rest."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from pipeline.evaluation.candidates import Candidate
from pipeline.evaluation.decision import Row
from pipeline.evaluation.pairs import Pair
from pipeline.evaluation.rule import Finding, Rule
from pipeline.evaluation.significance import TEST_COLUMNS, corrected_tests
from pipeline.report.verdicts import FINDINGS
from pipeline.storage.database import Connection, records, replace_table

_COLUMNS = {
    **TEST_COLUMNS,
    **dict.fromkeys(["period", "role", "finding"], pa.string()),
    **dict.fromkeys(["change", "change_low", "change_high"], pa.float64()),
    "seeds_to_settle": pa.int32(),
}


def store_metric_tests(
    connection: Connection,
    candidates: Sequence[Candidate],
    decided: Sequence[tuple[Row, Sequence[Finding]]],
    rule: Rule,
) -> None:
    runs = {run["scenario"]: run for run in records(connection, "from private.stg_runs")}

    def stands_alone(pair: Pair) -> bool:
        """Say whether it is corrected by itself, so that adding it changes no other's test."""
        metric, sides = rule.metrics[pair.metric], (pair.scenario, pair.baseline)
        if metric.only_if:
            return not any(runs[side][metric.only_if] for side in sides)
        return metric.own is not None

    judged = {
        (row["scenario"], finding.metric.name): _as_judged(row, finding)
        for row, findings in decided
        if row["is_judged"]
        for finding in reversed(findings)  # a primary that is also a guardrail is the primary
    }
    pairs = [pair for candidate in candidates for pair in candidate.pairs.values()]
    rows = [
        test
        | dict(zip(("change", "change_low", "change_high"), pair.relative, strict=True))
        | {"period": rule.period(pair.metric)}
        | judged.get((pair.scenario, pair.metric), _as_exploratory(pair, test))
        for pair, test in corrected_tests(pairs, stands_alone)
    ]
    replace_table(
        connection, "inputs.metric_tests", pa.Table.from_pylist(rows, pa.schema(_COLUMNS))
    )


def _as_judged(decided: Row, finding: Finding) -> Row:
    is_open = finding.outcome == "open"
    row: Row = {
        "role": finding.role,
        "finding": FINDINGS[finding.role, finding.outcome],
        "seeds_to_settle": decided.get("seeds_to_settle") if is_open else None,
    }
    if finding.is_primary:
        return row | {"p_adjusted": finding.p_adjusted, "is_established": not is_open}
    # Its test is against its margin, which says nothing of whether it differs from 0.
    return row | {"p_value": finding.p_value, "p_adjusted": None, "is_established": None}


def _as_exploratory(pair: Pair, test: Mapping[str, object]) -> Row:
    if test["is_established"]:
        finding = "higher" if pair.mean > 0 else "lower"
    elif pair.count < 2:
        finding = "one seed"
    else:
        finding = "unclear" if pair.changes.any() else "identical"
    return {"role": "exploratory", "finding": finding}
