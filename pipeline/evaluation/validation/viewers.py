"""Viewer alignment: does a viewer model pick out what real users went on to comment on?"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pipeline.agents.language import LanguageModel, NoAnswer
from pipeline.agents.prompts.wording import OURS, Wording
from pipeline.agents.viewers.distilled import ViewerFit
from pipeline.agents.viewers.llm import LlmViewer, SlateForms, actions_in
from pipeline.errors import InputError
from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.rules import PaperRules
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.holdout import Pairs, hold_out
from pipeline.simulation.viewers.protocol import Action
from pipeline.simulation.viewers.taste import TasteModel

Row = dict[str, Any]

RATIOS = (1, 2, 3, 9)  # m: negatives for each positive
_RESAMPLES = 200
_SLATE_SIZE = PaperRules().slate_size
_METRICS = ("accuracy", "precision", "recall", "f1", "auc", "auc_ci_low", "auc_ci_high")


def score_viewers(sample: Sample) -> list[Row]:
    training, pairs = _split(sample)
    rows = _score_model("calibrated", TasteModel.fit, training, pairs)
    if not rows:
        return []
    for name, watches in (("always_watch", True), ("always_skip", False)):
        for m in RATIOS:
            some = pairs.where(pairs.ranks <= m)
            watched = np.full(len(some.users), watches)
            rows.append(_row(name, m, some, watched.astype(float), watched))
    return rows


def score_distilled(sample: Sample, fit: ViewerFit) -> list[Row]:
    return _score_model("distilled", fit.taste, *_split(sample))


def score_llm_viewer(
    sample: Sample,
    model: LanguageModel,
    options: LlmViewer.Options,
    users: int,
    wording: Wording = OURS,
) -> list[Row]:
    """Each pair is asked once, and serves every m. A pair with no answer is only counted."""
    training, pairs, slates = _llm_slates(sample, users)
    if not slates:
        return []
    writer, catalog = SlateForms(options, training, wording), Catalog.of_real_items(sample)
    seeds = Streams(0).stream("alignment seeds").integers(2**31, size=len(sample.user_ids))
    forms = []
    for slate in slates:
        user = int(pairs.users[slate[0]])
        # The item keeps one user's forms apart: a seed also sets the order of the options.
        items = pairs.items[slate]
        forms.append(writer.form(user, items, catalog, seeds[user] ^ items[0]))
    watched, answered = np.zeros((2, len(pairs.users)), bool)
    for slate, answer in zip(slates, model.fill(forms), strict=True):
        if not isinstance(answer, NoAnswer):
            answered[slate] = True
            watched[slate] = np.equal(actions_in(answer), Action.WATCH)
    rows = []
    for m in RATIOS:
        kept, lost = answered & (pairs.ranks <= m), ~answered & (pairs.ranks <= m)
        row = _row("llm", m, pairs.where(kept), watched[kept].astype(float), watched[kept])
        rows.append(row | {"fallbacks": int(lost.sum())})
    return rows


def llm_viewer_calls(sample: Sample, options: LlmViewer.Options, users: int) -> int:
    return len(_llm_slates(sample, users)[2])


def thresholds(fit: Callable[[Sample], TasteModel], training: Sample) -> dict[int, float]:
    """For each m, the logit that gives the best F1 on a second split, inside the training part."""
    from sklearn.metrics import precision_recall_curve  # slow to import

    inner, pairs = hold_out(training, max(RATIOS), "thresholds")
    if not pairs.has_both_kinds:
        return {}
    logits = fit(inner).logits(pairs.users, pairs.items, Catalog.of_real_items(training))
    best = {}
    for m in RATIOS:
        kept = pairs.ranks <= m
        precision, recall, cuts = precision_recall_curve(pairs.liked[kept], logits[kept])
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
        best[m] = float(cuts[f1[:-1].argmax()])
    return best


def metrics(users: Ints, liked: Flags, scores: Floats, watched: Flags) -> Row:
    """What cannot be worked out from these pairs is None."""
    found: Row = dict.fromkeys(_METRICS)
    hits, positives, watches = int((liked & watched).sum()), int(liked.sum()), int(watched.sum())
    if len(liked):
        found["accuracy"] = float(np.mean(liked == watched))
    if watches:
        found["precision"] = hits / watches
    if positives:
        found |= {"recall": hits / positives, "f1": 2 * hits / (positives + watches)}
    if 0 < positives < len(liked):
        found["auc"], found["auc_ci_low"], found["auc_ci_high"] = _auc(users, liked, scores)
    return found


def _split(sample: Sample) -> tuple[Sample, Pairs]:
    return hold_out(sample, max(RATIOS), "alignment")


def _score_model(
    name: str, fit: Callable[[Sample], TasteModel], training: Sample, pairs: Pairs
) -> list[Row]:
    try:
        cuts, taste = thresholds(fit, training), fit(training)
    except InputError:  # too few interactions are left to fit to
        return []
    logits = taste.logits(pairs.users, pairs.items, Catalog.of_real_items(training))
    rows = []
    for m, cut in cuts.items() if pairs.has_both_kinds else ():
        kept = pairs.ranks <= m
        rows.append(_row(name, m, pairs.where(kept), logits[kept], logits[kept] >= cut))
    return rows


def _llm_slates(sample: Sample, users: int) -> tuple[Sample, Pairs, list[Ints]]:
    """A slate lists rows of the pairs, shuffled so that a position gives nothing away."""
    training, pairs = _split(sample)
    known = np.unique(training.interaction_users)
    chosen = Streams(0).stream("alignment users").permutation(known)[:users]
    pairs = pairs.where(np.isin(pairs.users, chosen))
    slates: list[Ints] = []
    for user in chosen.tolist() if pairs.has_both_kinds else ():
        rng = Streams(0).stream("alignment slates", user)
        rows = rng.permutation(np.flatnonzero(pairs.users == user))
        slates += np.split(rows, range(_SLATE_SIZE, len(rows), _SLATE_SIZE))
    return training, pairs, slates


def _row(name: str, m: int, pairs: Pairs, scores: Floats, watched: Flags) -> Row:
    return {
        "viewer_model": name,
        "m": m,
        **metrics(pairs.users, pairs.liked, scores, watched),
        "users": len(np.unique(pairs.users)),
        "pairs": len(pairs.users),
        "fallbacks": 0,
    }


def _auc(users: Ints, liked: Flags, scores: Floats) -> tuple[float, float | None, float | None]:
    """With a 95% interval from resampling users, since one user's pairs are not independent."""
    distinct, users = np.unique(users, return_inverse=True)
    levels, ranks = np.unique(scores, return_inverse=True)
    if len(levels) == 1:
        return 0.5, 0.5, 0.5
    count, rng = len(distinct), Streams(0).stream("alignment bootstrap")
    sides = [(users[side], ranks[side]) for side in (liked, ~liked)]
    auc = partial(_weighted_auc, sides, len(levels))
    if count == 1:
        return auc(np.ones(1)), None, None
    draws = (np.bincount(rng.integers(count, size=count), None, count) for _ in range(_RESAMPLES))
    low, high = np.nanquantile([auc(draw.astype(float)) for draw in draws], [0.025, 0.975])
    return auc(np.ones(count)), float(low), float(high)


def _weighted_auc(sides: list[tuple[Ints, Ints]], levels: int, weights: Floats) -> float:
    """scikit-learn's would sort the scores again for every resample."""
    positives, negatives = (np.bincount(ranks, weights[users], levels) for users, ranks in sides)
    compared = positives.sum() * negatives.sum()
    won = (positives * (negatives.cumsum() - negatives / 2)).sum()
    return float(won / compared) if compared else np.nan
