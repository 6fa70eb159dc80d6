"""eval.individual_fidelity in words, for the report and the terminal alike."""

from collections.abc import Sequence

from pipeline.people.prediction.conditions import CONDITIONS
from pipeline.report.blocks import Row
from pipeline.report.wording import counted

SOURCES = {
    "panel": "The panel",
    "youtube_viewers": "YouTube viewers",
    "youtube_creators": "YouTube creators",
}

_FEW_PEOPLE = 20


def by_source(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The rows of sql/report/individuals.sql, with the most grounded condition first."""
    ordered = sorted(rows, key=lambda row: CONDITIONS.index(row["condition"]))
    found = {source: [row for row in ordered if row["source"] == source] for source in SOURCES}
    return {source: own for source, own in found.items() if own}


def headline(rows: Sequence[Row]) -> Row:
    """Fixed by the order of the conditions, since picking the best would flatter it."""
    return next((row for row in rows if row["condition"] != "other_person"), rows[0])


def main_score(row: Row) -> tuple[str, str, str]:
    """Its column, its interval's and its axis's title. With one wave, nothing is normalised."""
    if row["retest"] is None:
        return "accuracy", "accuracy", "Accuracy"
    return "normalised_accuracy", "ci", "Accuracy over retest"


def people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def is_established(row: Row, interval: str = "difference") -> bool:
    low, high = row[f"{interval}_low"], row[f"{interval}_high"]
    return low is not None and (low > 0 or high < 0)


def span(row: Row, interval: str, sign: str = "") -> str:
    low, high = row[f"{interval}_low"], row[f"{interval}_high"]
    return "n/a" if low is None else f"{low:{sign}.3f} to {high:{sign}.3f}"


def verdict(row: Row) -> str:
    """One condition against `majority`."""
    on = f"{counted(row['answers'], 'answer')} of {people(row['people'])}"
    if row["retest"] is None:
        on += ". The panel has one wave, so there is no retest and no normalised figure."
    else:
        on += f", who themselves repeat {row['retest']:.1%} in the second wave."
    if row["difference"] is None:
        return f"The commonest answer is right for {row['accuracy']:.1%} of {on}"
    outcome = "cannot be told from"
    if is_established(row):
        outcome = "beats" if row["difference"] > 0 else "does worse than"
    return (
        f"The condition {row['condition']} {outcome} majority: {row['accuracy']:.1%} against "
        f"{row['majority_accuracy']:.1%} on the same {on}"
        + (" So few people are weak evidence." if row["people"] < _FEW_PEOPLE else "")
    )
