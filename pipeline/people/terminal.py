"""How well single people were predicted, in the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Column, Table

from pipeline.cli.terminal import output, printable
from pipeline.people.prediction.people import NEW
from pipeline.people.sections import fidelity
from pipeline.people.sections.measures import EFFECT, Measures, effect_span, leading
from pipeline.project_files import read_sql
from pipeline.report.blocks import Row
from pipeline.report.metrics import PLAIN
from pipeline.storage.database import Connection, records


def print_summary(connection: Connection) -> str | None:
    """Returns the main table of what it printed."""
    choices = records(connection, read_sql("report/individuals"))
    measures = Measures.read(connection)
    _print_choices(choices)
    _print_measures(measures)
    return measures.main_table or ("eval.individual_fidelity" if choices else None)


def _print_choices(rows: list[Row]) -> None:
    headings = ("People", "Accuracy", "Retest", "Normalised", "Minus\nmajority", "95% interval")
    for source, own in fidelity.by_source(rows).items():
        lines = (
            [
                row["condition"],
                f"{row['people']:,}",
                *(PLAIN.format(row[key]) for key in ("accuracy", "retest", "normalised_accuracy")),
                PLAIN.format(row["difference"], "+"),
                fidelity.span(row, "difference", "+"),
            ]
            for row in own
        )
        finding = fidelity.verdict(fidelity.headline(own))
        _print([fidelity.SOURCES[source], *headings], lines, finding)


def _print_measures(measures: Measures) -> None:
    leads = [leading(own) for own in measures.constructs.values()]
    if scored := [row for row in leads if row["origin"] != NEW]:
        figures = ("correlation", "mean_absolute_error", "majority_error")
        _print(
            ["Scale or game", "Condition", "People", "Correlation", "Error", "The mean's\nerror"],
            (_construct(row, figures) for row in scored),
            measures.on_constructs(),
        )
    if unplayed := [row for row in leads if row["origin"] == NEW]:
        _print(
            ["Game", "Condition", "Agents", "Mean move"],
            (_construct(row, ["predicted_mean"]) for row in unplayed),
            "The panel has no real moves in these games, so they are not scored.",
        )
    if measures.effects:
        _print(
            ["Experiment", "People's d", "Condition", "Its d", "95% interval"],
            (
                [name, _size(own[0]), lead["condition"], _size(lead), effect_span(lead)]
                for name, own in measures.effects.items()
                if (lead := leading(own))
            ),
            measures.on_experiments(),
        )
    for experiment in measures.predicted:
        output().print("", printable(measures.on_prediction(experiment)), sep="\n")


def _construct(row: Row, figures: Sequence[str]) -> list[str]:
    named = [row["question"], row["condition"], f"{row['people']:,}"]
    return [*named, *(EFFECT.format(row[name]) for name in figures)]


def _size(row: Row) -> str:
    return EFFECT.format(row["effect_size"], "+")


def _print(headings: Sequence[str], rows: Iterable[Sequence[str]], finding: str) -> None:
    columns = (Column(heading, justify="right") for heading in headings[1:])
    table = Table(headings[0], *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.collapse_padding = True
    for row in rows:
        table.add_row(*map(printable, row))
    output().print("", table, finding, sep="\n")
