"""Lets a scenario's ranker serve the visits of a log's held-out days, having learnt the others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pipeline.simulation.arrays import NO_ITEM, Flags, Floats, Ints
from pipeline.simulation.components import Chosen, build_each
from pipeline.simulation.engine.retrieval import retrieve
from pipeline.simulation.rankers.protocol import NO_FEEDBACK, Feedback, Observer
from pipeline.simulation.rerankers.protocol import Reserving
from pipeline.simulation.streams import Streams
from pipeline.world.clicks.log_fit import Rows, earlier_alike, find, pair_keys
from pipeline.world.clicks.odds import FittedOdds
from pipeline.world.clicks.scores import share_with_error
from pipeline.world.fitted.bench import Bench
from pipeline.world.fitted.data import MONTH
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.imitation.days import Day, days_of

Row = dict[str, Any]

_FEWEST_MATCHED = 30


@dataclass(frozen=True)
class _Served:
    """A slate for each viewer of the arms that were asked for, as one row for each impression."""

    day: Day
    logged: Rows
    viewers: Ints
    items: Ints
    slots: Ints


def replayed_click_rate(world: FittedWorld, serving: Chosen, bench: Bench) -> list[Row]:
    """Return a row of eval.replay, unless too few of the random arm's impressions match."""
    assert world.data.log
    viewers, weights, clicks = [], [], []
    for served in _serve(world, serving, bench, world.data.log.is_random_arm):
        rows, keys = served.logged, pair_keys(served.viewers, served.items)
        order = np.argsort(keys)
        places, is_match = find(keys[order], pair_keys(rows.viewers, rows.items))
        rows, slots = rows.where(is_match), served.slots[order[places[is_match]]]
        factors = world.position_factors(max(world.rules.slate_size, rows.slots.max(initial=0) + 1))
        logged = np.where(rows.slots < 0, factors.mean(), factors[rows.slots])
        viewers += rows.viewers.tolist()
        weights += [len(served.day.pool)] * len(
            rows
        )  # the inverse of the propensity, in proportion
        clicks += (rows.clicked * factors[slots] / logged).tolist()
    if len(viewers) < _FEWEST_MATCHED:
        return []
    rate = float(np.average(clicks, weights=weights))
    misses = (np.array(clicks) - rate) * weights / np.mean(weights)
    margin = 1.96 * (share_with_error(misses, np.array(viewers))[1] or 0)
    interval = {"ci_low": max(rate - margin, 0), "ci_high": rate + margin}
    return [{"matched": len(viewers), "viewers": len(set(viewers)), "replayed": rate} | interval]


def likeness(world: FittedWorld, serving: Chosen, arm: int, bench: Bench) -> list[Row]:
    """Return the rows of eval.logged_likeness."""
    assert world.data.log
    log, odds = world.data.log, FittedOdds(world)
    creators = world.data.sample.item_creators
    logged, imitated, viewers = [], [], set()
    for served in _serve(world, serving, bench, np.arange(len(log.arm_names)) == arm):
        rows = served.logged
        past = log.recent.where(log.recent.clicked & (log.recent.days < rows.days[0]))
        known = world, odds, served.day, np.unique(pair_keys(past.viewers, creators[past.items]))
        slots = np.where(rows.slots < 0, earlier_alike(rows.slates), rows.slots)
        logged.append(_facts(*known, rows.viewers, rows.items, slots, rows.slates))
        imitated.append(_facts(*known, served.viewers, served.items, served.slots, served.viewers))
        viewers |= set(rows.viewers.tolist())
    return [
        {"fact": fact, "viewers": len(viewers)}
        | {
            side: float(np.concatenate([day[fact] for day in days]).mean())
            for side, days in (("logged", logged), ("imitated", imitated))
        }
        for fact in (logged[0] if logged else ())
    ]


def _facts(
    world: FittedWorld,
    odds: FittedOdds,
    day: Day,
    clicked_pairs: Ints,
    viewers: Ints,
    items: Ints,
    slots: Ints,
    slates: Ints,
) -> Mapping[str, Floats | Flags]:
    catalog, data = day.catalog, world.data
    creators, ages = catalog.creators[items], catalog.ages[items]
    _, firsts, lines = np.unique(slates, return_index=True, return_inverse=True)
    whole = np.full((len(firsts), slots.max(initial=0) + 1), NO_ITEM)
    whole[lines, slots] = items
    draws = np.where(whole == NO_ITEM, 1, Streams(0).stream("likeness").random(whole.shape))
    probabilities = odds.probabilities(viewers[firsts], whole, catalog, None, draws)
    return {
        "click_rate": probabilities[lines, slots],
        "small_creators": world.is_small[creators],
        "new_creators": day.rows.days[0] - data.first_days[creators] < MONTH,
        "age_0_to_1": ages <= 1,
        "age_2_to_7": (ages > 1) & (ages <= 7),
        "age_over_7": ages > 7,
        "creators_clicked_before": find(clicked_pairs, pair_keys(viewers, creators))[1],
    }


def _serve(world: FittedWorld, serving: Chosen, bench: Bench, arms: Flags) -> Iterator[_Served]:
    assert world.data.log
    days, rules = list(days_of(world.data, world.data.log)), world.rules
    built = build_each(serving, bench.setup_for(_blind(world, days)), bench.classes)
    ranker, reranker, recent, is_fitted = built["ranker"], built["reranker"], [NO_FEEDBACK], False
    for day in days:
        rows, catalog, streams = day.rows, day.catalog, Streams(0, day.catalog.step)
        if len(recent) == 1 or (day.is_held_out and not is_fitted):
            window = Feedback.joined(recent[-rules.feedback_window :])
            ranker.fit(window, catalog, streams.stream("fit"))
            is_fitted = day.is_held_out
        if day.is_held_out and len(own := rows.where(arms[rows.arms])):
            viewers = np.unique(own.viewers)
            depth = max(min(reranker.depth, len(day.pool)), rules.slate_size)
            reserved = reranker.reserved(catalog) if isinstance(reranker, Reserving) else None
            spent = _spent(day, viewers)
            best = retrieve(ranker, viewers, day.pool, spent, depth, catalog, streams, reserved)
            slates = reranker.rerank(best, catalog, streams)
            lines, slots = np.nonzero(slates != NO_ITEM)
            yield _Served(day, own, viewers[lines], slates[lines, slots], slots)
        steps = np.full(len(rows), catalog.step)
        shown = rows.viewers, rows.items, rows.clicked, rows.slots.clip(0) + 1
        recent.append(Feedback(*shown, steps, rows.seconds))
        if isinstance(ranker, Observer):
            ranker.observe(recent[-1], catalog)
        bench.after_step()


def _blind(world: FittedWorld, days: list[Day]) -> FittedWorld:
    """Return it with no held-out click in its history, and none of these days in its log."""
    sample, log = world.sample, world.data.log
    assert log
    late = [pair_keys(day.rows.viewers, day.rows.items) for day in days if day.is_held_out]
    pairs = pair_keys(sample.interaction_users, sample.interaction_items)
    kept = ~np.isin(pairs, np.concatenate([pairs[:0], *late]))
    earlier = replace(
        sample,
        interaction_users=sample.interaction_users[kept],
        interaction_items=sample.interaction_items[kept],
    )
    log = replace(log, recent=log.recent.where(np.zeros(len(log.recent), bool)))
    return replace(world, sample=earlier, data=replace(world.data, log=log))


def _spent(day: Day, viewers: Ints) -> Ints:
    """Return a row for each viewer, of the items that it would not be shown again."""
    lines, is_own = find(viewers, day.spent >> 32)
    lines, items = lines[is_own], day.spent[is_own] % 2**32
    places = earlier_alike(lines)
    spent = np.full((len(viewers), places.max(initial=0) + 1), NO_ITEM)
    spent[lines, places] = items
    return spent
