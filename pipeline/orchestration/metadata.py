"""What the UI shows of tables and checks."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import dagster as dg

from pipeline.gates.check import Check, failures
from pipeline.report.comparison import comparisons, in_words
from pipeline.report.metrics import load_metrics
from pipeline.report.verdicts import Verdicts
from pipeline.storage.database import Connection, scalar
from pipeline.storage.project import Project
from pipeline.storage.tables import Table

_CELL_LENGTH = 80
_NUMBERS = ("integer", "bigint", "double", "boolean")


def key_of(table: str) -> dg.AssetKey:
    return dg.AssetKey(table.split("."))


def name_of(key: dg.AssetKey) -> str:
    return ".".join(key.path)


def describe(project: Project, connection: Connection, table: Table) -> dict[str, Any]:
    count = scalar(connection, f"select count(*) from {table.name}")
    shown: dict[str, Any]
    if table.name == "eval.decision":
        shown = verdicts(connection)
    elif table.name == "eval.comparison":
        shown = verdicts(connection) | {"comparison": _comparison(connection)}
    elif count:
        shown = {"summary": _summary(connection, table)}
    else:
        shown = {"note": "Empty: this data and these settings give it no rows."}
    return shown | {"data": data_label(project), "dagster/row_count": count}


def _summary(connection: Connection, table: Table) -> dg.MetadataValue[str]:
    """Aggregates only. The event log may be shared, and out of the reach of `forget`."""
    figures = []
    for column in table.columns:
        is_number = column.data_type.lower() in _NUMBERS and not column.name.endswith("_id")
        quoted = f'"{column.name}"'
        figures += [f"count({quoted})", f"avg({quoted}::double)" if is_number else "null"]
    [found] = connection.execute(f"select {', '.join(figures)} from {table.name}").fetchall()
    rows = zip(table.columns, found[::2], found[1::2], strict=True)
    return markdown_table([{"column": c.name, "values": n, "mean": mean} for c, n, mean in rows])


def compiled_sql(project: Project, model_file: str) -> dict[str, Any]:
    """As dbt last compiled it in this folder."""
    file = project.folder.work / "dbt" / "target" / "compiled" / "creatorsim" / model_file
    if not file.exists():
        return {}
    sql = file.read_text(encoding="utf-8").strip()
    return {"compiled_sql": dg.MetadataValue.md(f"```sql\n{sql}\n```")}


def verdicts(connection: Connection) -> dict[str, Any]:
    found = Verdicts.of(connection)
    rows = [*map(found.about, found.candidates), *map(found.about_sweep, found.sweeps)]
    # A list, since Dagster does not wrap a table's cells.
    cells = ([_cell(part, 1500) for part in row] for row in rows)
    lines = "\n".join(f"- **{lead}** {text}" for lead, text in cells)
    return {"verdict": found.headline, "verdicts": dg.MetadataValue.md(lines or "No candidates.")}


def _comparison(connection: Connection) -> dg.MetadataValue[str]:
    metrics = load_metrics(connection)
    return markdown_table([in_words(r, metrics[r["metric"]]) for r in comparisons(connection)])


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
    # Names and messages are data: a Markdown image in one would make the browser fetch it.
    return "" if value is None else re.sub(r"([\\`*_\[\]<>|!&~])", r"\\\1", text)
