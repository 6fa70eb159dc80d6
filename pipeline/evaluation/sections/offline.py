"""Rankers in offline order, beside their order in the long run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from pipeline.report.blocks import Block, Fold, Number, Paragraph, Row, Table
from pipeline.report.metrics import FINE
from pipeline.report.published import Published
from pipeline.report.wording import counted, listed

_LONG_TERM = ("user_welfare", "creator_retention")
_TOLD = 2  # sets of scenarios whose sentences are not folded away
_MOST_REVERSALS = 3


@dataclass(frozen=True)
class Contender:
    name: str
    offline: Row  # value, ci_low and ci_high
    long_term: float


def offline(published: Published) -> list[Block]:
    scores = {(row["scenario"], row["metric"]): row for row in published.rows("offline")}
    rankers = published.rows("rankers")
    families = [own for own in rivals(rankers) if sum((n, "ndcg") in scores for n in own) > 1]
    told: list[Block] = [_about(published, names, scores) for names in families]
    if len(told) > _TOLD:
        told[_TOLD:] = [
            Fold(f"The same in {counted(len(told) - _TOLD, 'more setting')}", told[_TOLD:])
        ]
    if not families:
        text = "No two scored scenarios differ only in their ranker, so no order is compared."
        told = [Paragraph(text)]
    if unscored := [r["ranker"] for r in rankers if (r["scenario"], "ndcg") not in scores]:
        told.append(Paragraph(f"No offline score for {listed(list(dict.fromkeys(unscored)))}."))
    if not scores:
        return told
    # Each ranker is shown at least once, even if nothing can be set beside it.
    shown = [row for names in families for row in rankers if row["scenario"] in names]
    for row in rankers:
        shown += [row] if all(row["with_options"] != r["with_options"] for r in shown) else []
    return [*told, _table(published, shown, scores)]


def rivals(rankers: Sequence[Row]) -> list[list[str]]:
    """Sets of scenarios that differ in their ranker and nothing else. Of twins, the first."""
    alike: dict[str, dict[str, str]] = {}
    for row in rankers:
        alike.setdefault(row["surroundings"], {}).setdefault(row["with_options"], row["scenario"])
    return [list(own.values()) for own in alike.values()]


def _about(
    published: Published, names: list[str], scores: Mapping[tuple[str, str], Row]
) -> Paragraph:
    sentences = []
    for metric in _LONG_TERM:
        levels = {row["scenario"]: row["mean"] for row in published.rows("judged_levels", metric)}
        contenders = [
            Contender(published.label(name), scores[name, "ndcg"], levels[name])
            for name in names
            if (name, "ndcg") in scores and name in levels
        ]
        established = {
            frozenset(map(published.label, (row["scenario"], row["baseline"]))): row[
                "is_established"
            ]
            for row in published.comparisons
            if row["metric"] == metric and row["is_established"] is not None
        }
        if len(contenders) > 1:
            sentences.append(
                disagreements(contenders, published.metrics[metric].in_sentence, established)
            )
    scored = [name for name in names if (name, "ndcg") in scores]
    order = sorted(scored, key=lambda name: -scores[name, "ndcg"]["value"])
    lead = f"Offline, by NDCG: {', then '.join(map(published.label, order))}."
    return Paragraph(" ".join(sentences), lead)


def disagreements(
    contenders: Sequence[Contender], metric: str, established: Mapping[frozenset[str], bool]
) -> str:
    """`established` has the verdict on each pair that eval.comparison tests."""
    best_first = sorted(contenders, key=lambda one: -one.offline["value"])
    reversals = [
        _reversal(better, worse, established.get(frozenset([better.name, worse.name])))
        for better, worse in combinations(best_first, 2)
        if better.offline["value"] > worse.offline["value"] and better.long_term < worse.long_term
    ]
    if len({one.long_term for one in contenders}) == 1:
        return f"In the long run they tie on {metric}."
    if not reversals:
        return f"The long run reverses no pair on {metric}."
    return f"The long run disagrees on {metric}: {listed(reversals, _MOST_REVERSALS + 1)}."


def _reversal(better: Contender, worse: Contender, is_established: bool | None) -> str:
    doubts = [{True: "established", False: "not established", None: "not tested"}[is_established]]
    low, high = better.offline["ci_low"], worse.offline["ci_high"]
    if low is None or high is None or low <= high:
        doubts.append("their offline intervals overlap")
    return f"{worse.name} is above {better.name} ({'; '.join(doubts)})"


def _table(
    published: Published, shown: Sequence[Row], scores: Mapping[tuple[str, str], Row]
) -> Table:
    any_score = next(iter(scores.values()))
    rows: list[list[str | Number]] = [
        [
            published.label(row["scenario"]),
            row["ranker"],
            *(FINE.cell(scores.get((row["scenario"], m)), "value") for m in ("recall", "ndcg")),
            *(published.level(row["scenario"], metric) for metric in _LONG_TERM),
        ]
        for row in shown
    ]
    return Table(
        "offline",
        f"Each ranker alone on the held-out interactions of {counted(any_score['users'], 'user')}, "
        "beside its scenario's long run. ± is half of the 95% interval, over users or seeds.",
        ["Scenario", "Ranker", f"Recall@{any_score['k']}", f"NDCG@{any_score['k']}"]
        + [published.metrics[metric].label for metric in _LONG_TERM],
        rows,
        [row["scenario"] for row in shown],
    )
