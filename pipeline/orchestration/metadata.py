"""What the UI shows of tables and checks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import dagster as dg

from pipeline.gates.check import Check, failures
from pipeline.report.comparison import differences
from pipeline.report.verdicts import Verdicts
from pipeline.storage.database import Connection, records, scalar
from pipeline.storage.dbt import models
from pipeline.storage.project import Project
from pipeline.storage.tables import Table

CODE_VERSION = "dagster/code_version"

_PREVIEW_ROWS = 5
_CELL_LENGTH = 80


def key_of(table: str) -> dg.AssetKey:
    return dg.AssetKey(table.split("."))


def spec_of(table: Table, made_from: Iterable[str], version: str) -> dg.AssetSpec:
    sql = table.model and models()[table.name]["sql"]
    columns = [dg.TableColumn(c.name, c.data_type, c.description) for c in table.columns]
    return dg.AssetSpec(
        key_of(table.name),
        description=table.description + (f"\n\n```sql\n{sql}\n```" if sql else ""),
        group_name=table.stage,
        code_version=version,
        deps=map(key_of, made_from),
        kinds={"duckdb", "dbt"} if table.model else {"duckdb"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )


def materialised(
    key: dg.AssetKey, metadata: dict[str, Any], version: str, receipt: str
) -> dg.MaterializeResult[Any]:
    return dg.MaterializeResult(
        asset_key=key,
        metadata=metadata,
        data_version=dg.DataVersion(receipt),
        tags={CODE_VERSION: version},
    )


def describe(project: Project, connection: Connection, table: Table) -> dict[str, Any]:
    count = scalar(connection, f"select count(*) from {table.name}")
    shown: dict[str, Any]
    if table.name == "eval.decision":
        shown = verdicts(connection)
    elif table.name == "eval.comparison":
        shown = verdicts(connection) | {"comparison": _comparison(connection)}
    elif count:
        preview = records(connection, f"from {table.name} limit {_PREVIEW_ROWS}")
        shown = {"preview": markdown_table(preview)}
    else:
        shown = {"note": "Empty: this data and these settings give it no rows."}
    return shown | {"data": data_label(project), "dagster/row_count": count}


def verdicts(connection: Connection) -> dict[str, Any]:
    found = Verdicts.of(connection)
    rows = [(row["verdict"], found.against(row), row["reason"]) for row in found.candidates]
    rows += [(row["verdict"], *found.about_sweep(row)) for row in found.sweeps]
    # A list, since Dagster does not wrap a table's cells.
    cells = ([_cell(part, 1000) for part in row] for row in rows)
    lines = "\n".join(f"- **{verdict}**: {lead}. {reason}" for verdict, lead, reason in cells)
    return {"verdict": found.headline, "verdicts": dg.MetadataValue.md(lines or "No candidates.")}


def _comparison(connection: Connection) -> dg.MetadataValue[str]:
    """Few columns, and the finding beside the metric, so that both are seen without scrolling."""
    columns = ("Scenario", "Against", "Metric", "Finding", "Change", "95% interval")
    rows = [row.in_words() for row in differences(connection)]
    return markdown_table([{column: row[column] for column in columns} for row in rows])


def data_label(project: Project) -> str:
    return "synthetic demo data" if project.folder.is_demo else "real data"


def check_result(spec: dg.AssetCheckSpec, checks: Sequence[Check]) -> dg.AssetCheckResult:
    """An error blocks what follows. A gate with warnings only shows them and lets the run go on."""
    errors = failures(checks)
    failed = errors or failures(checks, "warning")
    return dg.AssetCheckResult(
        asset_key=spec.asset_key,
        check_name=spec.name,
        passed=not failed,
        severity=dg.AssetCheckSeverity.ERROR if errors else dg.AssetCheckSeverity.WARN,
        description=failed[0].message if failed else f"{len(checks)} checks, none failed.",
        metadata={"checks": markdown_table([asdict(check) for check in checks], length=500)},
    )


def markdown_table(
    rows: Sequence[dict[str, Any]], length: int = _CELL_LENGTH
) -> dg.MetadataValue[str]:
    if not rows:
        return dg.MetadataValue.md("No rows.")
    lines = [
        [_cell(name, length) for name in rows[0]],
        ["---"] * len(rows[0]),
        *([_cell(value, length) for value in row.values()] for row in rows),
    ]
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines))


def _cell(value: object, length: int) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else " ".join(str(value).split())
    text = text if len(text) <= length else f"{text[:length]}…"
    # Titles and comments are data: a Markdown image in one would make the browser fetch it.
    return "" if value is None else re.sub(r"([\\`*_\[\]<>|!&~])", r"\\\1", text)
