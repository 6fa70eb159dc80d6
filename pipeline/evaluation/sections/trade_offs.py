"""The change in the primary metric against that in the guardrails, along each sweep."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.evaluation.sections.decision import criteria
from pipeline.report.blocks import Block, Charts, folded, note
from pipeline.report.drawing import MORE_COLOURS, Caption
from pipeline.report.grouping import Sweep, size_of
from pipeline.report.published import Published
from pipeline.report.trade_off_chart import Point, trade_off

_CHARTS = 2
_ALSO_DRAWN = ("creator_retention", "genre_diversity")  # where there are fewer guardrails


class _Entry(NamedTuple):
    scenario: str
    series: str
    path: str = ""


def trade_offs(published: Published) -> list[Block]:
    compared = {row["scenario"] for row in published.comparisons}
    if not compared:
        return []
    sweeps = [sweep for sweep in published.sweeps if len(compared & sweep.values.keys()) > 1]
    parts = []
    for number, together in enumerate(_overviews(published, sweeps), start=1):
        entries = [_Entry(name, s.title, s.title) for s in together for name in s.values]
        subtitle = f"Larger marks have a larger {together[0].key}. Intervals are not drawn"
        drawn = _pair(published, f"all-{number}", entries, subtitle)
        parts.append((f"{len(together)} sweeps of {together[0].key} together", drawn))
    for number, sweep in enumerate(sweeps, start=1):
        path, knob = (sweep.title, sweep.key) if sweep.is_numeric else ("", None)
        entries = [_Entry(name, value, path) for name, value in sweep.values.items()]
        title = f"{sweep.title}, by {sweep.key}"
        parts.append((title, _pair(published, f"sweep-{number}", entries, title, knob)))
    swept = {name for sweep in sweeps for name in sweep.values}
    for number, group in enumerate(published.groups, start=1):
        names = [name for name in group.scenarios if published.scenarios[name]["baseline"]]
        if len(names) > 1 and not swept.issuperset(names):
            entries = [_Entry(name, published.label(name)) for name in names]
            parts.append(
                (group.title, _pair(published, f"scenarios-{number}", entries, group.size))
            )
    text = (
        "Each mark is a candidate's paired change from its baseline, in the period that verdicts "
        "rest on, with 95% whiskers. The baseline is where the two zero lines cross."
    )
    return [note(text), *folded(parts)] if parts else []


def _overviews(published: Published, sweeps: Sequence[Sweep]) -> list[list[Sweep]]:
    """Sweeps of one knob, at one size, as many at a time as there are colours."""
    alike: dict[object, list[Sweep]] = {}
    for sweep in sweeps:
        sizes = {size_of(published.scenarios[name]) for name in sweep.values}
        if sweep.is_numeric and len(sizes) == 1:
            alike.setdefault((sweep.key, *sizes), []).append(sweep)
    most = len(MORE_COLOURS)
    chunks = [own[at : at + most] for own in alike.values() for at in range(0, len(own), most)]
    return [chunk for chunk in chunks if len(chunk) > 1]


def _pair(
    published: Published, name: str, entries: list[_Entry], subtitle: str, knob: str | None = None
) -> list[Block]:
    changes = {(row["scenario"], row["metric"]): row for row in published.comparisons}
    (primary, _), *guardrails = criteria(published, published.verdicts.candidates)
    others = dict.fromkeys([*dict(guardrails), *_ALSO_DRAWN])
    drawn = {}
    for metric in [metric for metric in others if metric != primary][:_CHARTS]:
        points = [
            Point(series, x, y, path)
            for scenario, series, path in entries
            if (x := changes.get((scenario, metric))) and (y := changes.get((scenario, primary)))
            if x["change"] is not None and y["change"] is not None
        ]
        if points:
            across, up = published.metrics[metric], published.metrics[primary]
            drawn[f"trade-off-{name}-{metric}"] = trade_off(
                points,
                Caption(
                    f"{up.label} against {across.in_sentence}", [subtitle, published.chart_note]
                ),
                x=f"{across.label} ({across.better})",
                y=up.label,
                knob=knob,
            )
    return [Charts(drawn)]
