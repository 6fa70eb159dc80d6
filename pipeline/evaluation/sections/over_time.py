"""Metrics and the genre mix, step by step."""

from pipeline.report import charts
from pipeline.report.blocks import Block, Charts, folded, note
from pipeline.report.drawing import Caption
from pipeline.report.published import Published

_STEP_METRICS = {  # its title, and its axis
    "watches": ("Watches", "Watches in the step"),
    "creators_remaining": ("Creators remaining", "Creators"),
    "viewers_remaining": ("Viewers remaining", "Viewers"),
    "uploads": ("Uploads", "Items made in the step"),
    "click_rate": ("Click rate", "Watches per item shown"),
    "pool_size": ("Items in the pool", "Items"),
}
_GENRES = 7  # drawn apart; the rest are drawn as one
_WINDOWS = 22  # a single step has too few new items for its shares to mean much


def steps(published: Published) -> list[Block]:
    parts = []
    for number, group in enumerate(published.groups, start=1):
        rows, drawn = published.rows("steps", group.scenarios), {}
        for metric, (title, axis) in _STEP_METRICS.items():
            if metric == "creators_remaining" and published.is_fitted(group.scenarios[0]):
                title, axis = "Active creators", "With an upload in 30 days"
            if own := [row for row in rows if row["metric"] == metric]:
                drawn[f"steps-{number}-{metric}"] = charts.lines(
                    own,
                    published.labels(group.scenarios),
                    Caption(title, [group.size, published.chart_note]),
                    x="Step",
                    y=axis,
                    dashed_at=group.warmup_steps,
                )
        parts.append((f"{group.title} ({group.size})", [Charts(drawn)]))
    text = "Lines are means over seeds, with 95% bands. The dashed line ends the warm-up."
    return [note(text), *folded(parts)]


def genre_mix(published: Published) -> list[Block]:
    genres = [row["genre"] for row in published.rows("main_genres", _GENRES)]
    parts = []
    for number, group in enumerate(published.groups, start=1):
        window = -(-published.scenarios[group.scenarios[0]]["steps"] // _WINDOWS)
        rows = published.rows("genre_mix", group.scenarios, genres, window)
        pooled = "Pooled over seeds" + (f" and {window} steps at a time" if window > 1 else "")
        drawn = {
            f"genre-mix-{number}-{side}": charts.stacks(
                [row | {"share": row[side]} for row in rows],
                published.labels(group.scenarios),
                genres,
                Caption(title, [pooled, published.chart_note]),
            )
            for side, title in (("made", "Share of items made"), ("shown", "Share of items shown"))
            if any(row[side] is not None for row in rows)
        }
        parts.append((f"{group.title} ({group.size})", [Charts(drawn)]))
    return [note("What creators make, beside what the ranker shows."), *folded(parts)]
