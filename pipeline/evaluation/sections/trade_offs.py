"""Watches against creator retention, and against diversity, along each sweep."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.report.blocks import Block, Charts, folded, note
from pipeline.report.drawing import MORE_COLOURS, Caption
from pipeline.report.grouping import Sweep, size_of
from pipeline.report.published import Published
from pipeline.report.trade_off_chart import Point, trade_off

_AXES = {"creator_retention": "Creator retention", "genre_diversity": "Genres seen, in bits"}


class _Entry(NamedTuple):
    scenario: str
    series: str
    path: str = ""


def trade_offs(published: Published) -> list[Block]:
    sweeps = [sweep for sweep in published.sweeps if len(sweep.values) > 1]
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
        is_new = any(published.scenarios[n]["baseline"] and n not in swept for n in group.scenarios)
        if is_new and len(group.scenarios) > 1:
            entries = [_Entry(name, published.label(name)) for name in group.scenarios]
            parts.append(
                (group.title, _pair(published, f"scenarios-{number}", entries, group.size))
            )
    text = (
        "Up is more watches, and right is more creators kept or more variety seen. "
        "Marks are means over seeds, and whiskers their 95% intervals. These are not paired "
        "by seed, so they can overlap where a difference is established."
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
    baselines = {published.scenarios[entry.scenario]["baseline"] for entry in entries} - {None}
    baseline = baselines.pop() if len(baselines) == 1 else None
    if baseline in published.scenarios and all(entry.scenario != baseline for entry in entries):
        label = published.label(baseline) + " (baseline)" * (baseline != "baseline")
        entries = [_Entry(baseline, label), *entries]
    drawn = {}
    for metric, axis in _AXES.items():
        points = [
            Point(series, x, y, path, is_baseline=scenario == baseline and not path)
            for scenario, series, path in entries
            if (x := published.levels.get((scenario, metric)))
            and (y := published.levels.get((scenario, "user_welfare")))
        ]
        if points:
            title = f"Watches against {published.metrics[metric].in_sentence}"
            drawn[f"trade-off-{name}-{metric}"] = trade_off(
                points,
                Caption(title, [subtitle, published.chart_note]),
                x=axis,
                y="Watches",
                knob=knob,
            )
    return [Charts(drawn)]
