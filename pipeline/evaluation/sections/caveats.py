"""The assumption on which a verdict turns, and how realistic the world was."""

from collections.abc import Sequence

from pipeline.report.blocks import Paragraph, Row
from pipeline.report.published import Published
from pipeline.report.wording import listed

_MOST_NAMED = 3
_ASSUMPTION = "simulation."


def turning_points(published: Published, leader: Row) -> Paragraph:
    name = leader["scenario"]
    judged = {row["metric"] for row in published.judged if row["scenario"] == name}
    lines = [row for row in published.rows_of("tipping_points", name) if row["metric"] in judged]
    sentences = [f"The verdict turns on {leader['turns_on']}."] if leader["turns_on"] else []
    for outcome, verb in (("flips", "reverses"), ("fades", "fades to nothing")):
        points = [
            f"{published.metrics[row['metric']].in_sentence} at {row['parameter']} = "
            f"{row['value']:.2g}"
            for row in lines
            if row["outcome"] == outcome
        ]
        sentences += [f"The change {verb} for {listed(points, _MOST_NAMED)}."] if points else []
    sentences += _swept_assumptions(published, name)
    if not sentences and published.is_fitted(name):
        sentences = [
            "How creators and viewers respond to reward, which is assumed (reward_response and "
            f"viewer_response). {_without_a_flip({row['outcome'] for row in lines})}"
        ]
    elif not sentences:
        sentences = [
            "That creators leave for good when their reward falls below leave_below, and that "
            "nobody joins. Neither was varied here; sweep leave_below to see if the verdict holds."
        ]
    return Paragraph(" ".join(sentences), "What it turns on.")


def _without_a_flip(outcomes: set[str]) -> str:
    if outcomes == {"fixed"}:
        return "Neither was varied; give each a range to see if the verdict holds."
    if "holds" in outcomes and outcomes <= {"holds", "no_difference", "fixed"}:
        return "Each change above keeps its sign over the range tried."
    return "These seeds do not show whether a value in their ranges reverses a change above."


def _swept_assumptions(published: Published, name: str) -> list[str]:
    """The verdicts of the same candidate in the other worlds of its sweep."""
    swept: dict[str, list[Row]] = {}
    for row in published.swept:
        swept.setdefault(row["scenario"], []).append(row)

    def candidate(scenario: str) -> set[tuple[str, ...]]:
        return {
            (row["sweep"], row["key"], "" if row["key"].startswith(_ASSUMPTION) else row["value"])
            for row in swept.get(scenario, [])
        }

    worlds: dict[str, list[str]] = {}
    for row in published.verdicts.candidates:
        world = [
            f"{one['key'].removeprefix(_ASSUMPTION)} = {one['value']}"
            for one in swept.get(row["scenario"], [])
            if one["key"].startswith(_ASSUMPTION)
        ]
        if world and candidate(row["scenario"]) == candidate(name):
            worlds.setdefault(row["verdict"], []).append(" with ".join(world))
    told = [f"{verdict} at {listed(found, _MOST_NAMED)}" for verdict, found in worlds.items()]
    return [f"Across the sweep it is {'; '.join(told)}."] if told else []


def realism(published: Published, scenario: str) -> Paragraph:
    """Of a baseline, since only that is meant to be like the real platform."""
    text = "The data gave no fact to set the simulation beside."
    facts = published.rows_of("realism", scenario)
    if known := [row for row in facts if row["is_close"] is not None]:
        text = f"Under {published.label(scenario)}, {about_facts(known)}"
    elif not published.is_fitted(scenario):
        text = (
            "Not measured. The paper world follows CreAgent's rules, and its long run is not "
            'fitted to your data. For a launch, set world = "fitted".'
        )
    return Paragraph(text, "How realistic the world was.")


def about_facts(facts: Sequence[Row]) -> str:
    tested = [row for row in facts if not row["is_target"]]
    misses = sorted((row for row in tested if not row["is_close"]), key=_error, reverse=True)
    text = f"{len(tested) - len(misses)} of {len(tested)} facts are within 20% of the real data"
    tuned = sum(row["is_tuned"] and row["is_close"] for row in tested)
    text += f", {tuned} of them by tuning." if tuned else "."
    named = [
        f"{row['fact'].replace('_', ' ')} ({_figure(row['simulated'])} against a real "
        f"{_figure(row['real'])})"
        for row in misses
    ]
    text += f" It misses {listed(named, _MOST_NAMED)}." if named else ""
    if targets := len(facts) - len(tested):
        text += f" [targets] set {targets} more, which are no evidence."
    return text


def _error(row: Row) -> float:
    gap = abs(row["simulated"] - row["real"])
    return float(gap / abs(row["real"]) if row["real"] else gap and float("inf"))


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
