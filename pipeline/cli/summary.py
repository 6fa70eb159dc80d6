"""What `run` and `estimate` end by printing."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from rich import box
from rich.table import Column, Table
from rich.text import Text

from pipeline.cli.screen import LINES, Part, height, paragraph, show, those_that_fit
from pipeline.cli.terminal import output, printable
from pipeline.orchestration.estimate.remaining import Task, in_words, total
from pipeline.orchestration.graph import STAGES
from pipeline.project_files import read_sql
from pipeline.report import comparison
from pipeline.report.blocks import Row
from pipeline.report.metrics import PERIODS, Metric, load_metrics, percent, relative_cell
from pipeline.report.verdicts import FINDINGS, Verdicts, other_costs
from pipeline.report.wording import counted, shortened
from pipeline.simulation.runs.footprint import Footprint, gigabytes
from pipeline.storage.database import Connection, connect, records, scalar
from pipeline.storage.folder import DataFolder

_MOST_CRITERIA = 3
_MOST_SCENARIOS = 3  # whose levels are printed
_MOST_METRICS = 20
_TABLE_LINES = 17  # the rest of the screen is for the reasons
_LONGEST_REASON = 640
_MOST_MISSING = 12
_DEMO = "On synthetic demo data, which says nothing about any real platform."


def print_summary(folder: DataFolder, *, with_results: bool) -> list[str]:
    """Print at most one screen. Returns lines that name the runs missing from the results."""
    first: list[Part] = [paragraph(_DEMO)] if folder.is_demo else []
    rest: list[Part] = []
    table, missing_runs = "ops.files", []
    if with_results:
        with connect(folder.warehouse, read_only=True) as connection:
            rest, other_table = _other_stages(connection)
            table = other_table or table
            if scalar(connection, "select last_stage = 'evaluate' from ops.status"):
                verdicts = Verdicts.of(connection)
                first += _answer(connection, verdicts)
                rest = [*_reasons(verdicts), *rest, *_exploratory(connection, verdicts)]
                table = "eval.decision" if verdicts.candidates else "eval.summary"
                missing_runs = records(connection, read_sql("report/missing_runs"))
    is_default = folder.root == Path("data").resolve()
    data = "" if is_default else f" --data {shlex.quote(str(folder.root))}"
    last = Text(
        f"Read the report:  {folder.report}\n"
        f'Query the tables: creatorsim sql "from {table}"{data}\n'
        f"See the pipeline: creatorsim ui{data}"
    )
    show([*first, *those_that_fit(rest, LINES - height([*first, last]))])
    output().print("", last, sep="\n", soft_wrap=True)
    lines = ["{scenario}, {seeds}: {reason}".format(**run) for run in missing_runs[:_MOST_MISSING]]
    if more := sum(run["runs"] for run in missing_runs[_MOST_MISSING:]):
        lines.append(f"and {more} more, which the report and sim.runs name.")
    return lines


def _other_stages(connection: Connection) -> tuple[list[Part], str | None]:
    """Return what they would print, paragraph by paragraph, and its main table."""
    with redirect_stdout(StringIO()) as printed:
        tables = [stage.print_summary(connection) for stage in reversed(STAGES.values())]
    parts = filter(None, (part.strip("\n") for part in printed.getvalue().split("\n\n")))
    return list(map(Text.from_ansi, parts)), next(filter(None, tables), None)


def _answer(connection: Connection, verdicts: Verdicts) -> list[Part]:
    headline, metrics = paragraph("", verdicts.headline), load_metrics(connection)
    if not verdicts.candidates:
        return [headline, _levels_table(connection, verdicts, metrics)]
    early = records(connection, "from eval.changes where period = 'first'")
    count = min(len(verdicts.candidates), _TABLE_LINES)
    while height([table := _verdict_table(verdicts, count, metrics, early)]) > _TABLE_LINES:
        if (count := count - 1) == 0:
            break
    return [headline, table]


def _reasons(verdicts: Verdicts) -> Iterator[Part]:
    """Yield the most needed first, since the screen may end before they do."""
    swept = {row["scenario"] for row in verdicts.swept}
    chosen = {row["scenario"] for row in verdicts.sweeps}
    if not verdicts.candidates:
        return
    leader, *others = verdicts.candidates
    briefly = leader | {"reason": shortened(leader["reason"], _LONGEST_REASON)}
    told = [verdicts.about(briefly), *map(verdicts.about_sweep, verdicts.sweeps)]
    said = set(leader["reason"].removesuffix(".").split(". "))
    for row in others:
        # A sweep speaks for its values, with one advice on seeds.
        if not (verdicts.sweeps and row["scenario"] in swept - chosen):
            # The caveats that the leader's reason gave are not repeated.
            own, *more = row["reason"].removesuffix(".").split(". ")
            reason = ". ".join([own, *(sentence for sentence in more if sentence not in said)])
            told.append((verdicts.about(row)[0], f"{reason}. {other_costs(row)}".strip()))
    yield from (paragraph(text, lead) for lead, text in told)


def _verdict_table(
    verdicts: Verdicts, count: int, metrics: dict[str, Metric], early: Sequence[Row]
) -> Table:
    """Show the primary in the first two weeks, and then the verdict's metrics in its period."""
    shown = verdicts.candidates[:count]
    baselines = {row["baseline"] for row in shown}
    against = verdicts.label(*baselines) if len(baselines) == 1 else "its baseline"
    cells = {(row["scenario"], row["metric"], row["margin"]): row for row in verdicts.metrics}
    every = list(dict.fromkeys(key[1:] for key in cells))
    criteria, (primary, _) = every[:_MOST_CRITERIA], every[0]
    starts = {row["scenario"]: row for row in early if row["metric"] == primary}
    headings = [
        f"{metrics[name].label}\n{'primary' if margin is None else f'margin {percent(margin)}'}"
        for name, margin in criteria
    ]
    columns = (f"Against {against}", "Verdict", "First 2\nweeks", *headings)
    table = _table(*map(printable, columns))
    table.collapse_padding = True
    for column in table.columns:
        column.overflow = "fold"  # generated names differ at their ends
    for column in table.columns[1:]:
        column.max_width = 15
    for row in shown:
        name = row["scenario"]
        table.add_row(
            printable(verdicts.label(name)),
            "control" if row["is_control"] else row["verdict"],
            relative_cell(metrics[primary], starts.get(name)).text,
            *(_judged(metrics[key[0]], cells.get((name, *key))) for key in criteria),
        )
    left = {"candidate": len(verdicts.candidates) - count, "guardrail": len(every) - len(criteria)}
    more = [counted(number, f"more {what}") for what, number in left.items() if number]
    table.caption = f"Changes {PERIODS[shown[0]['period']]}." + (
        f" The report has {' and '.join(more)}." if more else ""
    )
    table.caption_justify = "left"
    return table


def _judged(metric: Metric, row: Row | None) -> str:
    finding = FINDINGS.get((row["role"], row["outcome"]), "") if row else ""
    return f"{relative_cell(metric, row).text} {finding}".strip()


def _exploratory(connection: Connection, verdicts: Verdicts) -> list[Part]:
    """A scenario that gets no verdict was run for its comparisons, so show those."""
    if not verdicts.candidates or (leader := verdicts.candidates[0])["is_judged"]:
        return []
    columns, metrics = ("Metric", "Change", "95% interval", "Finding"), load_metrics(connection)
    table = _table(printable(f"{verdicts.label(leader['scenario'])}, exploratory"), *columns[1:])
    for row in comparison.comparisons(connection):
        if row["scenario"] == leader["scenario"]:
            words = comparison.in_words(row, metrics[row["metric"]])
            table.add_row(*(printable(words[column]) for column in columns))
    return [table] if table.rows else []


def _levels_table(connection: Connection, verdicts: Verdicts, metrics: dict[str, Metric]) -> Table:
    rows = records(connection, read_sql("report/levels"))
    levels = {(row["scenario"], row["metric"]): row for row in rows}
    names = list(dict.fromkeys(row["scenario"] for row in rows))[:_MOST_SCENARIOS]
    table = _table("Mean ± 95% margin", *(printable(verdicts.label(name)) for name in names))
    for key, metric in list(metrics.items())[:_MOST_METRICS]:
        cells = (metric.cell(levels.get((name, key)), "mean") for name in names)
        texts = (f"{cell.text} ± {cell.margin}" if cell.margin else cell.text for cell in cells)
        table.add_row(printable(metric.label), *texts)
    return table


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
