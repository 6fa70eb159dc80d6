"""The simulator's predictions beside what really happened."""

from collections.abc import Sequence

from pipeline.past_tests.track_record import tally
from pipeline.report.blocks import Block, Named, Number, Paragraph, Row, Table
from pipeline.report.metrics import percent
from pipeline.report.published import Published
from pipeline.report.wording import counted
from pipeline.storage.database import records

_FACTS = {
    "click_rate": "Click rate that the fitted viewer expects",
    "small_creators": "From small creators",
    "new_creators": "From new creators",
    "age_0_to_1": "A day old or less",
    "age_2_to_7": "2 to 7 days old",
    "age_over_7": "Older",
    "creators_clicked_before": "From a creator whom the viewer had clicked",
}


def record_in_a_sentence(published: Published) -> list[Block]:
    if not (rows := _rows(published, "track_record")):
        return []
    right, tried = tally(rows)
    text = "None of your past tests is an independent check."
    if tried:
        text = f"The simulator got {right} of {counted(tried, 'past test')} right."
    if fitted := len({row["test"] for row in rows if row["was_fitted"]}):
        text += f" It was fitted to {fitted}{' more' * bool(tried)}, which is no evidence."
    return [Paragraph(text, "Track record.")]


def track_record(published: Published) -> list[Block]:
    blocks = record_in_a_sentence(published)
    for name, table in (
        ("track_record", _tests),
        ("replay", _replay),
        ("logged_likeness", _likeness),
    ):
        if rows := _rows(published, name):
            blocks.append(table(published, rows))
    return blocks


def _rows(published: Published, table: str) -> list[Row]:
    return records(published.connection, f"from eval.{table}")


def _tests(published: Published, rows: Sequence[Row]) -> Table:
    return Table(
        "track-record",
        "Relative changes in each test, and in as many simulated days, with 95% intervals.",
        ["Test", "Metric", "Real", "Predicted", "Result"],
        [
            [
                Named(row["test"], counted(row["days"], "day")),
                metric.label if (metric := published.metrics.get(row["metric"])) else row["metric"],
                _change(row, "real"),
                _change(row, "predicted"),
                _result(row),
            ]
            for row in rows
        ],
        stacks=True,
    )


def _change(row: Row, side: str) -> Number:
    low, high = row[f"{side}_low"], row[f"{side}_high"]
    interval = "" if low is None else f"{percent(low)} to {percent(high)}"
    return Number(percent(row[side]), interval=interval)


def _result(row: Row) -> Named:
    if row["is_right"] is None:
        return Named("not simulated")
    if row["was_fitted"]:
        return Named("fitted" if row["is_right"] else "missed", "no evidence", "open")
    return Named("right", tone="ship") if row["is_right"] else Named("missed", tone="hold")


def _replay(published: Published, rows: Sequence[Row]) -> Table:
    return Table(
        "replay",
        "Each scenario's click rate on its first day, and as the log's random arm estimates it. "
        "That holds only if the arm drew its items at random from all on offer.",
        ["Scenario", "Simulated", "From the random arm", "Impressions matched"],
        [
            [
                published.label(row["scenario"]),
                Number(f"{row['simulated']:.1%}"),
                Number(
                    f"{row['replayed']:.1%}",
                    interval=f"{row['ci_low']:.1%} to {row['ci_high']:.1%}",
                ),
                Number(f"{row['matched']:,}"),
            ]
            for row in rows
        ],
    )


def _likeness(published: Published, rows: Sequence[Row]) -> Table:
    return Table(
        "logged-likeness",
        "The logged ranker's slates beside the log's own, on its last days, which it was not "
        "fitted to. All but the first are shares of impressions.",
        ["Scenario", "Fact", "The log", "The ranker"],
        [
            [
                published.label(row["scenario"]),
                _FACTS[row["fact"]],
                *(Number(f"{row[side]:.1%}") for side in ("logged", "imitated")),
            ]
            for row in rows
        ],
    )
