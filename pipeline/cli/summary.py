"""What `run` and `estimate` end by printing."""

import shlex
from collections.abc import Callable
from pathlib import Path

from rich import box
from rich.table import Column, Table

from pipeline.cli.supply import print_supply
from pipeline.cli.terminal import output, printable
from pipeline.estimate.remaining import Task, in_words, total
from pipeline.project_files import read_sql
from pipeline.report import fidelity
from pipeline.report.blocks import Row
from pipeline.report.comparison import Difference, by_scenario, differences
from pipeline.report.grouping import short_labels
from pipeline.report.metrics import PLAIN
from pipeline.report.sentences import overall
from pipeline.storage.database import connect, records, scalar
from pipeline.storage.folder import DataFolder

_FEW_COMPARISONS = 3  # beyond this, each gets a line and not a table
_HEADLINES = ("user_welfare", "creator_retention", "exposure_gini", "genre_diversity")
_MOST_MISSING = 12


def print_summary(folder: DataFolder, *, with_results: bool) -> list[str]:
    """Returns lines that name the runs which are missing from the results."""
    compared, missing_runs, labels, individuals, table = [], [], {}, [], "ops.files"
    totals, scores = [], []
    if with_results:
        with connect(folder.warehouse, read_only=True) as connection:
            if totals := records(connection, read_sql("report/supply_totals")):
                table = "eval.creator_forecast"
                scores = records(connection, read_sql("report/supply_backtest"))
            if individuals := records(connection, read_sql("report/individuals")):
                table = "eval.individual_fidelity"
            if scalar(connection, "select last_stage = 'evaluate' from ops.status"):
                table, compared = "eval.comparison", differences(connection)
                missing_runs = records(connection, read_sql("report/missing_runs"))
                labels = short_labels(records(connection, read_sql("report/sweeps")))
    console = output()
    if folder.is_demo:
        console.print("\nOn synthetic demo data, which says nothing about any real platform.")
    _print_comparison(compared, lambda name: printable(labels.get(name, name)))
    _print_individuals(individuals)
    print_supply(totals, scores)
    is_default = folder.root == Path("data").resolve()
    data = "" if is_default else f" --data {shlex.quote(str(folder.root))}"
    console.print(
        f"\nRead the report:  {folder.report}\n"
        f'Query the tables: creatorsim sql "from {table}"{data}\n'
        f"See the pipeline: creatorsim ui{data}",
        soft_wrap=True,
    )
    lines = ["{scenario}, {seeds}: {reason}".format(**run) for run in missing_runs[:_MOST_MISSING]]
    if more := sum(run["runs"] for run in missing_runs[_MOST_MISSING:]):
        lines.append(f"and {more} more, which the report and sim.runs name.")
    return lines


def _print_comparison(rows: list[Difference], label: Callable[[str], str]) -> None:
    console, compared = output(), by_scenario(rows)
    if len(compared) > _FEW_COMPARISONS:
        console.print()
        console.print(_overview_table(list(compared.values()), label))
        console.print("* Established after Holm's correction. The report has every metric.")
    else:
        for own in compared.values():
            console.print(f"\n{label(own[0].scenario)} against {label(own[0].baseline)}")
            console.print(_comparison_table(own))
    if rows:
        console.print(f"\n{overall(rows)}")


def _print_individuals(rows: list[Row]) -> None:
    for source, own in fidelity.by_source(rows).items():
        headings = ("People", "Accuracy", "Retest", "Normalised", "Minus\nmajority", "95% interval")
        table = _table(fidelity.SOURCES[source], *headings)
        table.collapse_padding = True
        for row in own:
            table.add_row(
                row["condition"],
                f"{row['people']:,}",
                *(PLAIN.format(row[key]) for key in ("accuracy", "retest", "normalised_accuracy")),
                PLAIN.format(row["difference"], "+"),
                fidelity.span(row, "difference", "+"),
            )
        output().print("", table, fidelity.verdict(fidelity.headline(own)), sep="\n")


def _comparison_table(rows: list[Difference]) -> Table:
    columns = ("Metric", "Baseline", "Difference", "95% interval", "Seeds", "Verdict")
    table = _table(*columns)
    table.collapse_padding = True
    for row in rows:
        words = row.in_words()
        table.add_row(*(words[column] for column in columns))
    return table


def _overview_table(compared: list[list[Difference]], label: Callable[[str], str]) -> Table:
    baselines = {own[0].baseline for own in compared}
    against = label(*baselines) if len(baselines) == 1 else "each one's baseline"
    labels = {row.metric: row.unit.label for own in compared for row in own}
    headings = (labels.get(metric, metric).replace(" ", "\n") for metric in _HEADLINES)
    table = _table(f"Against {against}", *headings)
    table.collapse_padding = True
    table.columns[0].overflow = "fold"  # generated names differ at their ends
    for column in table.columns[1:]:
        column.no_wrap = True
    for own in compared:
        cells = {
            row.metric: row.unit.format(row.difference, "+") + ("*" if row.is_established else "")
            for row in own
        }
        table.add_row(label(own[0].scenario), *(cells.get(name, "n/a") for name in _HEADLINES))
    return table


def print_estimate(tasks: list[Task]) -> None:
    if not tasks:
        output().print("Every profile and run is up to date: no model call, no simulation.")
        return
    table = _table("Left to do", "Model calls", "Tokens", "Cost", "Time")
    for task in [*tasks, total(tasks)]:
        table.add_row(task.name, *in_words(task).values(), end_section=task is tasks[-1])
    output().print(table)
    notes = ["Cached replies and creators who leave are allowed for. Times are rough."]
    notes += [
        f"{model} has not been asked yet. If it reasons, or often needs repairs, it will take far "
        "more than this; `creatorsim probe` or a short run teaches the estimate."
        for model in sorted({task.untried_model for task in tasks if task.untried_model})
    ]
    if total(tasks).cost_usd is None:
        notes.append("For a cost that is unknown, give the model's price in llm.prices.")
    output().print("\n".join(notes), soft_wrap=True)


def _table(first: str, *others: str) -> Table:
    columns = (Column(name, justify="right") for name in others)
    return Table(first, *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
