"""How far to believe the viewers."""

from collections.abc import Sequence

from pipeline.report import charts, creagent
from pipeline.report.blocks import (
    Block,
    Charts,
    Heading,
    Number,
    Paragraph,
    Reference,
    Row,
    Table,
    note,
)
from pipeline.report.drawing import Caption
from pipeline.report.grouping import MOST_PER_CHART
from pipeline.report.metrics import PLAIN
from pipeline.report.published import Published

_TRIVIAL_VIEWERS = ("always_watch", "always_skip")


def credible_viewers(published: Published) -> list[Block]:
    return [*_alignment(published), *_genres(published)]


def against_trivial_viewers(rows: Sequence[Row]) -> list[str]:
    always = {row["m"]: row["f1"] for row in rows if row["viewer_model"] == "always_watch"}
    never = {row["m"]: row["accuracy"] for row in rows if row["viewer_model"] == "always_skip"}
    by_model: dict[str, list[Row]] = {}
    for row in rows:
        if row["viewer_model"] not in _TRIVIAL_VIEWERS:
            by_model.setdefault(row["label"], []).append(row)
    findings = []
    for label, scores in by_model.items():
        beaten = [
            str(row["m"])
            for row in scores
            if (row["f1"] or 0) <= always.get(row["m"], 0) or (row["auc_ci_low"] or 0) <= 0.5
        ]
        findings.append(
            f"{label} does not beat a trivial viewer at m = {', '.join(beaten)}."
            if beaten
            else f"{label} beats always watching, in F1 and AUC, at every m."
        )
        if worse := [str(r["m"]) for r in scores if (r["accuracy"] or 0) <= never.get(r["m"], 0)]:
            findings[-1] += f" Always skipping is at least as accurate at m = {', '.join(worse)}."
    return findings


def _alignment(published: Published) -> list[Block]:
    if not (rows := published.rows("viewers")):
        text = "The sample is too small to hold any of it out, so the viewers are untested."
        return [Paragraph(text)]
    cells: list[list[str | Number]] = []
    for row in rows:
        unanswered = f", without {row['fallbacks']} pairs that got no reply"
        has_interval = row["auc_ci_low"] != row["auc_ci_high"]
        cells.append(
            [
                row["label"] + (unanswered if row["fallbacks"] else ""),
                Number(str(row["m"])),
                *(PLAIN.cell(row, name) for name in ("accuracy", "precision", "recall", "f1")),
                PLAIN.cell(row, "auc", "auc_ci") if has_interval else PLAIN.cell(row, "auc"),
            ]
        )
    theirs: list[list[str | Number]] = [
        ["Its LLM viewer", Number(str(m)), *(Number(PLAIN.format(f)) for f in figures), ""]
        for m, figures in creagent.VIEWERS.items()
    ]
    order = "time" if published.has_times else "list order, as the data has no times"
    table = Table(
        "viewer-alignment",
        "Each viewer model tells a user's held-out items from m times as many that the user never "
        f"touched. The last fifth of each history is held out, by {order}. ± gives 95% intervals "
        "over users.",
        ["Viewer", "m", "Accuracy", "Precision", "Recall", "F1", "AUC"],
        cells,
        reference=Reference(creagent.NOT_OURS, theirs),
    )
    return [*map(Paragraph, against_trivial_viewers(rows)), table]


def _genres(published: Published) -> list[Block]:
    if not (rows := published.rows("genres")):
        return []
    users = "synthetic users" if published.is_synthetic else "real users"
    names = list(dict.fromkeys(row["scenario"] for row in rows if row["scenario"] != "real"))
    labels = published.labels(names[:MOST_PER_CHART]) | {"real": f"Liked by {users}"}
    caption = Caption("Genres liked and genres watched", [published.chart_note])
    return [
        Heading(caption.title),
        note(
            f"The share of {users} with more than 5 interactions in a genre, beside its share of "
            "simulated watches, for the first scenario with each viewer model."
        ),
        Charts({"viewer-genres": charts.dots(rows, labels, caption, x="Share", is_share=True)}),
    ]
