"""eval.comparison in words, for the report, the terminal and Dagster alike."""

from pipeline.project_files import read_sql
from pipeline.report.blocks import Row
from pipeline.report.metrics import Metric, relative_cell
from pipeline.storage.database import Connection, records


def comparisons(connection: Connection) -> list[Row]:
    """Return its rows, with the relative change's interval as ci_low and ci_high."""
    return records(connection, read_sql("report/comparison"))


def in_words(row: Row, metric: Metric) -> dict[str, str]:
    cell = relative_cell(metric, row)
    return {
        "Scenario": row["scenario"],
        "Against": row["baseline"],
        "Metric": metric.label,
        "Role": row["role"],
        "Finding": row["finding"],
        "Change": cell.text,
        "95% interval": cell.interval,
    }
