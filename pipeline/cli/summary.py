"""What `run` and `estimate` end by printing."""

import shlex
from pathlib import Path

from rich import box
from rich.table import Column, Table
from rich.text import Text

from pipeline.cli.terminal import output, printable
from pipeline.orchestration.estimate.remaining import Task, in_words, total
from pipeline.orchestration.graph import STAGES
from pipeline.project_files import read_sql
from pipeline.report.blocks import Row
from pipeline.report.comparison import Difference, by_scenario, differences
from pipeline.report.metrics import Metric, load_metrics, percent
from pipeline.report.sentences import overall
from pipeline.report.verdicts import Verdicts
from pipeline.simulation.runs.footprint import Footprint, gigabytes
from pipeline.storage.database import Connection, connect, records, scalar
from pipeline.storage.folder import DataFolder

_FEW_COMPARISONS = 3  # beyond this, each gets a line and not a table
_MOST_CRITERIA = 3
_WHEN = {"first": "first 2\nweeks", "end": "last\nquarter", "all": "whole\nrun"}
_MOST_REASONS = 3
_MOST_MISSING = 12


def print_summary(folder: DataFolder, *, with_results: bool) -> list[str]:
    """Returns lines that name the runs which are missing from the results."""
    console, table, missing_runs = output(), "ops.files", []
    if folder.is_demo:
        console.print("\nOn synthetic demo data, which says nothing about any real platform.")
    if with_results:
        with connect(folder.warehouse, read_only=True) as connection:
            main = None
            if scalar(connection, "select last_stage = 'evaluate' from ops.status"):
                main = _print_results(connection)
                missing_runs = records(connection, read_sql("report/missing_runs"))
            others = [stage.print_summary(connection) for stage in reversed(STAGES.values())]
            table = next(filter(None, [main, *others]), table)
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


def _print_results(connection: Connection) -> str:
    """Returns the main table of what it printed."""
    compared, verdicts = differences(connection), Verdicts.of(connection)
    _print_verdicts(verdicts)
    _print_comparison(compared, verdicts)
    if not compared:
        output().print("", _levels_table(connection, verdicts), sep="\n")
    return "eval.decision" if verdicts.candidates else "eval.summary"


def _print_verdicts(verdicts: Verdicts) -> None:
    console = output()
    console.print(f"\n{printable(verdicts.headline)}", style="bold", soft_wrap=True)
    told = [
        (f"{verdicts.against(row)}: {row['verdict']}.", row["reason"])
        for row in verdicts.candidates[:_MOST_REASONS]
    ]
    for lead, text in [*told, *map(verdicts.about_sweep, verdicts.sweeps[:_MOST_REASONS])]:
        console.print(Text.assemble("\n", (printable(lead), "bold"), " ", printable(text)))


def _print_comparison(rows: list[Difference], verdicts: Verdicts) -> None:
    console, compared = output(), by_scenario(rows)
    if len(compared) > _FEW_COMPARISONS:
        console.print()
        console.print(_overview_table(verdicts, {row.metric: row.unit for row in rows}))
        console.print("* Its 95% interval excludes 0. ! It fails. The report has every metric.")
    else:
        for own in compared.values():
            console.print(f"\n{printable(verdicts.against(vars(own[0])))}, over the whole run")
            console.print(_comparison_table(own))
    if rows:
        console.print(f"\n{overall(rows)}")


def _levels_table(connection: Connection, verdicts: Verdicts) -> Table:
    table = _table("Scenario", "Metric", "Mean", "95% interval", "Seeds")
    table.columns[1].justify = "left"
    metrics, rows = load_metrics(connection), records(connection, read_sql("report/levels"))
    for row in rows:
        metric = metrics[row["metric"]]
        low, high = (metric.format(row[end]) for end in ("ci_low", "ci_high"))
        table.add_row(
            printable(verdicts.label(row["scenario"])),
            printable(metric.label),
            metric.format(row["mean"]),
            "none" if row["ci_low"] is None else f"{low} to {high}",
            str(row["seeds"]),
        )
    return table


def _comparison_table(rows: list[Difference]) -> Table:
    columns = ("Metric", "Baseline", "Change", "95% interval", "Seeds", "Finding")
    table = _table(*columns)
    table.collapse_padding = True
    for row in rows:
        words = row.in_words()
        table.add_row(*(printable(words[column]) for column in columns))
    return table


def _overview_table(verdicts: Verdicts, metrics: dict[str, Metric]) -> Table:
    """The primary in the first two weeks, and then the metrics of the verdict in its period."""

    def label(scenario: str) -> str:
        return printable(verdicts.label(scenario))

    def heading(metric: str, period: str) -> str:
        words = printable(metrics[metric].label if metric in metrics else metric).replace(" ", "\n")
        return f"{words},\n{_WHEN[period]}"

    baselines = {row["baseline"] for row in verdicts.candidates}
    against = label(*baselines) if len(baselines) == 1 else "each one's baseline"
    cells = {(row["scenario"], row["metric"], row["role"]): row for row in verdicts.metrics}
    periods = {(row["metric"], row["role"]): row["period"] for row in verdicts.metrics}
    criteria = list(periods)[:_MOST_CRITERIA]
    headings = [heading(metric, periods[metric, role]) for metric, role in criteria]
    table = _table(f"Against {against}", "Verdict", heading(criteria[0][0], "first"), *headings)
    table.collapse_padding = True
    table.columns[0].overflow = "fold"  # generated names differ at their ends
    for column in table.columns[1:]:
        column.no_wrap = True
    for row in verdicts.candidates:
        changes = (_marked(cells.get((row["scenario"], *criterion), {})) for criterion in criteria)
        table.add_row(
            label(row["scenario"]), row["verdict"], percent(row["first_change"]), *changes
        )
    return table


def _marked(row: Row) -> str:
    low, high = row.get("ci_low") or 0, row.get("ci_high") or 0
    mark = "!" if row.get("outcome") == "fail" else "*" * (low * high > 0 and low != high)
    return percent(row.get("change")) + mark


def print_estimate(tasks: list[Task], runs: list[Footprint]) -> None:
    if not tasks:
        output().print("Every profile and run is up to date: no model call, no simulation.")
        return
    table = _table("Left to do", "Model calls", "Tokens", "Cost", "Time")
    for task in [*tasks, total(tasks)]:
        table.add_row(task.name, *in_words(task).values(), end_section=task is tasks[-1])
    output().print(table)
    notes = ["Cached replies and creators who leave are allowed for. Times are rough."]
    if runs:
        memory, disk = max(run.memory for run in runs), sum(run.disk for run in runs)
        notes.append(
            f"The largest run needs about {gigabytes(memory)} of memory, besides any embedded "
            f"model, and all runs together {gigabytes(disk)} of disk."
        )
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
