"""Fits a Plackett-Luce model of a log's slates: each slot is a choice among the items left."""

from dataclasses import dataclass

import numpy as np
import scipy

from pipeline.errors import InputError
from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.streams import Streams
from pipeline.world.clicks.log_fit import LogFit, earlier_alike
from pipeline.world.fitted.data import RealPlatform
from pipeline.world.imitation.days import Day, days_of
from pipeline.world.imitation.signals import Signals

_SLATES, _FEWEST_SLATES = 3000, 30
_RIVALS = 250  # drawn for each slate, to stand for all the items that it passed over
_DEEPEST = 50
_UNFITTED_SHARE = 0.3  # of the first days, on which the signals still know little
_CREATOR_PENALTY, _PENALTY = 4.0, 0.1


@dataclass(frozen=True)
class _Choices:
    """A row for each slate: its own items in order, and then its rivals."""

    by_item: Floats  # the signals of each item of a day
    items: Ints  # rows of those
    creators: Ints
    by_pair: Floats
    counts: Floats  # how many items each stands for; 0 for an empty place


def fit_policy(data: RealPlatform, log: LogFit, arm: int) -> Floats:
    """Return the weights of the pairs' signals, then of the items', and then each creator's."""
    days = [day for day in days_of(data, log) if not day.is_held_out]
    first, signals, rng = (
        int(len(days) * _UNFITTED_SHARE),
        Signals(data),
        Streams(0).stream("slates"),
    )
    own = [np.unique(day.rows.slates[day.rows.arms == arm]) for day in days]
    total, depth = sum(map(len, own[first:])), min(log.slate_size, _DEEPEST)
    if total < _FEWEST_SLATES:
        raise InputError(
            f'ranker = "logged" needs {_FEWEST_SLATES} recent slates to learn from, besides the '
            f"first days and the held-out ones, and the log has {total} in that arm."
        )
    parts = []
    for place, (day, slates) in enumerate(zip(days, own, strict=True)):
        if place >= first and len(kept := slates[rng.random(len(slates)) < _SLATES / total]):
            parts.append(_choices(day, kept, depth, signals, rng))
        signals.learn(
            day.rows.viewers, day.rows.items, day.rows.slots, day.rows.clicked, day.catalog
        )
    starts = np.cumsum([0, *(len(part.by_item) for part in parts)])
    joined = {name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])}
    joined["items"] = np.concatenate([p.items + at for p, at in zip(parts, starts, strict=False)])
    return _most_likely(_Choices(**joined), depth, len(data.sample.creator_ids))


def _choices(
    day: Day, slates: Ints, depth: int, signals: Signals, rng: np.random.Generator
) -> _Choices:
    rows = day.rows.where(np.isin(day.rows.slates, slates))
    order = np.lexsort((rng.random(len(rows)), rows.slots))
    lines, shown = np.searchsorted(slates, rows.slates[order]), rows.items[order]
    places, viewers = earlier_alike(lines), np.zeros(len(slates), np.int64)
    viewers[lines] = rows.viewers[order]
    chosen, fits = np.full((len(slates), depth), -1), places < depth
    chosen[lines[fits], places[fits]] = shown[fits]

    pool = np.union1d(day.pool, shown)
    drawn = min(len(pool), _RIVALS)
    rivals = np.array([rng.choice(pool, drawn, replace=False) for _ in slates])
    is_rival = ~day.is_spent(viewers[:, None], rivals)
    is_rival &= ~(rivals[:, :, None] == chosen[:, None, :]).any(axis=2)
    items = np.hstack(
        [
            np.where(chosen < 0, pool[0], chosen),
            np.pad(rivals, [(0, 0), (0, _RIVALS - drawn)], "edge"),
        ]
    )
    counts = np.hstack(
        [chosen >= 0, np.pad(is_rival * len(pool) / drawn, [(0, 0), (0, _RIVALS - drawn)])]
    )
    by_pair = signals.of_pairs(viewers.repeat(items.shape[1]), items.ravel(), day.catalog)
    return _Choices(
        by_item=signals.of_items(pool, day.catalog),
        items=np.searchsorted(pool, items),
        creators=day.catalog.creators[pool],
        by_pair=by_pair.reshape(*items.shape, -1),
        counts=counts,
    )


def _most_likely(choices: _Choices, depth: int, creator_count: int) -> Floats:
    pairs, signals = choices.by_pair.shape[2], choices.by_item.shape[1]
    is_chosen = choices.counts[:, :depth]
    penalties = np.repeat([_PENALTY, _CREATOR_PENALTY], [pairs + signals, creator_count])
    # The search is far quicker where the loss curves alike along every weight.
    picked = choices.items[:, :depth][is_chosen > 0]
    spreads = [
        choices.by_pair[:, :depth][is_chosen > 0].var(axis=0),
        choices.by_item[picked].var(axis=0),
    ]
    shown = np.bincount(choices.creators[picked], minlength=creator_count)
    scales = (np.append(np.concatenate(spreads) * len(picked), shown) + penalties + 1) ** -0.5

    def loss(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled * scales
        on_pairs, on_items, on_creators = np.split(weights, [pairs, pairs + signals])
        by_item = choices.by_item @ on_items + on_creators[choices.creators]
        scores = choices.by_pair @ on_pairs + by_item[choices.items]
        scores -= scores.max(axis=1, keepdims=True)
        odds = choices.counts * np.exp(scores)
        left = odds[:, ::-1].cumsum(axis=1)[:, ::-1][:, :depth] + 1e-300
        rates = (is_chosen / left).cumsum(axis=1)
        excess = odds * rates[:, np.minimum(np.arange(odds.shape[1]), depth - 1)]
        excess[:, :depth] -= is_chosen
        of_items = np.bincount(choices.items.ravel(), excess.ravel(), len(by_item))
        gradient = np.concatenate(
            [
                np.tensordot(excess, choices.by_pair, 2),
                of_items @ choices.by_item,
                np.bincount(choices.creators, of_items, creator_count),
            ]
        )
        value = (is_chosen * (np.log(left) - scores[:, :depth])).sum() + penalties @ weights**2 / 2
        return float(value), (gradient + penalties * weights) * scales

    options = {"maxiter": 120, "ftol": 1e-7}
    found = scipy.optimize.minimize(loss, 0 * scales, jac=True, method="L-BFGS-B", options=options)
    return np.asarray(found.x * scales)
