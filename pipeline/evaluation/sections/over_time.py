"""Paired changes and the genre mix, as the run goes on."""

from collections.abc import Sequence

from pipeline.evaluation.sections.decision import Criterion, criteria
from pipeline.report import charts
from pipeline.report.blocks import Block, Charts, folded, note
from pipeline.report.change_chart import daily_change
from pipeline.report.drawing import Caption
from pipeline.report.grouping import MOST_PER_CHART
from pipeline.report.metrics import percent
from pipeline.report.published import Published
from pipeline.report.wording import in_batches

_ALSO_DRAWN = ("user_welfare", "click_rate", "uploads")
_LEVELS = {"watches": "Watches", "creators_remaining": "Creators", "uploads": "Uploads"}
_GENRES = 7  # drawn apart; the rest are drawn as one
_WINDOWS = 22  # a single step has too few new items for its shares to mean much


def daily_charts(
    published: Published,
    scenarios: Sequence[str],
    columns: Sequence[Criterion],
    name: str,
    exploratory: Sequence[str] = (),
) -> Charts | None:
    """Draw one chart for each criterion and exploratory metric that has a relative change."""
    compared = {row["scenario"] for row in published.comparisons}
    scenarios = [scenario for scenario in scenarios if scenario in compared]
    if not scenarios:
        return None
    [test] = published.rows("test_window", scenarios)
    drawn = {}
    for metric, margin in [*columns, *((metric, None) for metric in exploratory)]:
        if not (rows := published.rows("daily_changes", scenarios, metric)):
            continue
        role = "Primary" if margin is None else f"Guardrail, margin {percent(margin)} (dashed)"
        baseline, *others = dict.fromkeys(row["baseline"] for row in rows)
        against = "each one's baseline" if others else published.label(baseline)
        subtitle = ["Exploratory" if metric in exploratory else role, f"Change from {against}"]
        file = f"{name}-{metric}"
        drawn[file + "-guardrail" * (file in drawn)] = daily_change(
            rows,
            published.labels(scenarios),
            Caption(published.metrics[metric].label, [*subtitle, published.chart_note]),
            test_days=(test["first_day"], test["last_day"]),
            margin=margin,
        )
    return Charts(drawn, is_compact=True) if drawn else None


def day_by_day(published: Published) -> list[Block]:
    if not published.comparisons:
        return _levels(published)
    decided = {row["scenario"]: row for row in published.verdicts.candidates}
    parts: list[tuple[str, Sequence[Block]]] = []
    for group in published.groups:
        names = [name for name in group.scenarios if name in decided]
        columns = criteria(published, [decided[name] for name in names])
        others = [metric for metric in _ALSO_DRAWN if metric not in dict(columns)]
        # There is a colour for each scenario of a group but its baseline.
        for batch in in_batches(names, MOST_PER_CHART - 1):
            if drawn := daily_charts(published, batch, columns, f"daily-{len(parts) + 1}", others):
                parts.append((group.title, [drawn]))
    text = (
        "Each line is a candidate's change from its baseline on the same seeds, over the week up "
        "to that day, with a 95% band. A week's exposure Gini is higher than a quarter's, so its "
        "change can differ from the verdict's. A metric with no daily value is drawn by period."
    )
    return [note(text), *folded(parts)] if parts else []


def _levels(published: Published) -> list[Block]:
    """With nothing to compare, draw the first scenario by itself."""
    name, scenario = next(iter(published.scenarios.items()))
    rows = published.rows("steps", [name])
    drawn = {
        f"steps-{metric}": charts.lines(
            own,
            published.labels([name]),
            Caption(title, [published.chart_note]),
            x="Step",
            y=title,
            dashed_at=scenario["warmup_steps"],
        )
        for metric, title in _LEVELS.items()
        if (own := [row for row in rows if row["metric"] == metric])
    }
    text = "Lines are means over seeds, with 95% bands. The dashed line ends the warm-up."
    return [note(text), Charts(drawn)]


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
