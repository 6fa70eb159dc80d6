"""The assumption on which a verdict turns, and how realistic the world was."""

from collections.abc import Sequence

from pipeline.report.blocks import Block, Paragraph, Row
from pipeline.report.metrics import Metric
from pipeline.report.study import Study
from pipeline.report.wording import listed

_MOST_NAMED = 3
_NEAR = 0.2  # of the real figure
_ASSUMPTION = "simulation."


def turning_points(study: Study, leader: Row) -> Paragraph:
    name = leader["scenario"]
    judged = {row["metric"] for row in study.judged if row["scenario"] == name}
    points = [
        f"{study.metrics[row['metric']].in_sentence} at {row['parameter']} = {row['value']:.2g}"
        for row in study.rows_of("tipping_points", name)
        if row["metric"] in judged and row["value"] is not None
    ]
    sentences = [f"The verdict turns on {leader['turns_on']}."] if leader["turns_on"] else []
    sentences += [f"The change reverses for {listed(points, _MOST_NAMED)}."] if points else []
    sentences += _swept_assumptions(study, name)
    if not sentences and study.is_fitted(name):
        sentences = [
            "How creators and viewers respond to reward is assumed, as a range from which each "
            "seed draws. These seeds show no value in it that reverses a change above; few seeds "
            "can miss one."
        ]
    elif not sentences:
        sentences = [
            "That creators leave for good when their reward falls below leave_below, and that "
            "nobody joins. Neither was varied here; sweep leave_below to see if the verdict holds."
        ]
    return Paragraph(" ".join(sentences), "What it turns on.")


def _swept_assumptions(study: Study, name: str) -> list[str]:
    """The verdicts of the same candidate in the other worlds of its sweep."""
    swept: dict[str, list[Row]] = {}
    for row in study.swept:
        swept.setdefault(row["scenario"], []).append(row)

    def candidate(scenario: str) -> set[tuple[str, ...]]:
        return {
            (row["sweep"], row["key"], "" if row["key"].startswith(_ASSUMPTION) else row["value"])
            for row in swept.get(scenario, [])
        }

    worlds: dict[str, list[str]] = {}
    for row in study.verdicts.candidates:
        world = [
            f"{one['key'].removeprefix(_ASSUMPTION)} = {one['value']}"
            for one in swept.get(row["scenario"], [])
            if one["key"].startswith(_ASSUMPTION)
        ]
        if world and candidate(row["scenario"]) == candidate(name):
            worlds.setdefault(row["verdict"], []).append(" with ".join(world))
    told = [f"{verdict} at {listed(found, _MOST_NAMED)}" for verdict, found in worlds.items()]
    return [f"Across the sweep it is {'; '.join(told)}."] if told else []


def realism(study: Study, scenario: str | None = None) -> list[Block]:
    """Of that scenario, or else of the first that was measured."""
    names = [scenario] if scenario else []
    for name in [*names, *study.scenarios]:
        if study.is_fitted(name) != study.is_fitted(names[0] if names else name):
            continue
        if facts := study.rows_of("realism", name):
            text = f"Under {study.label(name)}, {about_facts(facts)}"
            return [Paragraph(text, "How realistic the world was.")]
    text = "The data gave no fact to set the simulation beside."
    if not study.is_fitted(scenario or next(iter(study.scenarios))):
        text = (
            "Not measured. The paper world follows CreAgent's rules, and its long run is not "
            'fitted to your data. For a launch, set world = "fitted".'
        )
    return [Paragraph(text, "How realistic the world was.")]


def about_facts(facts: Sequence[Row]) -> str:
    known = [row for row in facts if row["real"] is not None and row["simulated"] is not None]
    tested = [row for row in known if not row["is_target"]]
    misses = sorted((row for row in tested if _error(row) > _NEAR), key=_error, reverse=True)
    text = f"{len(tested) - len(misses)} of {len(tested)} facts are within 20% of the real data."
    named = [
        f"{row['fact'].replace('_', ' ')} ({_figure(row['simulated'])} against a real "
        f"{_figure(row['real'])})"
        for row in misses
    ]
    text += f" It misses {listed(named, _MOST_NAMED + 1)}." if named else ""
    if targets := len(known) - len(tested):
        text += f" Left out as no evidence, since [targets] set them: {targets}."
    return text


def _error(row: Row) -> float:
    gap = abs(row["simulated"] - row["real"])
    return float(gap / abs(row["real"]) if row["real"] else gap and float("inf"))


def _figure(value: float) -> str:
    return Metric(decimals=0 if abs(value) >= 100 else 2).format(value)
