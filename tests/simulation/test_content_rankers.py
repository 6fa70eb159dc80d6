"""`content`, the objectives, and draws that are paired between scenarios, on invented feedback."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from pipeline.simulation.components import build
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers import noise
from pipeline.simulation.rankers.baselines import PairedRandomRanker
from pipeline.simulation.rankers.protocol import NO_FEEDBACK, Feedback
from pipeline.simulation.rankers.pull import Pull
from pipeline.simulation.setup import Setup
from pipeline.world.content.space import unit
from tests.simulation.worlds import CREATORS, USERS, world

VIEWERS, WORLD = np.arange(USERS), world()
REAL = Catalog.of_real_items(WORLD.sample)


def rng(seed=0):
    return np.random.default_rng(seed)


def with_items(catalog, creators, **content):
    creators = np.array(creators)
    titles = ["New"] * len(creators)
    longer = catalog.extended(creators, creators * 0, creators * 1.0, titles, **content)
    return longer, np.arange(len(catalog), len(longer))


def trained(name, catalog, items, probabilities, seconds=1.0, steps=30, **options):
    """Each viewer is shown five of the items a step, at random."""
    ranker, draws = build("ranker", name, {"exploration": 0.0} | options, Setup(WORLD, 0)), rng()
    window, viewers = [NO_FEEDBACK], np.repeat(VIEWERS, 5)
    for step in range(1, steps + 1):
        if step % 5 == 1:
            ranker.fit(Feedback.joined(window), catalog, rng(step))
        columns = draws.integers(len(items), size=len(viewers))
        watched = draws.random(len(viewers)) < probabilities[viewers, columns]
        lasted = np.broadcast_to(seconds, len(items))[columns] * draws.exponential(
            size=len(viewers)
        )
        steps = np.full(len(viewers), step)
        window.append(
            Feedback(viewers, items[columns], watched, steps=steps, watch_seconds=watched * lasted)
        )
        if hasattr(ranker, "observe"):
            ranker.observe(window[-1], catalog)
    return ranker


def judged(name, strength, **options):
    """Scores and true logits of one creator's unseen items, which differ only in content."""
    vectors = unit(rng(1).normal(size=(400, 32)) * (np.arange(32) < 8))
    logits = strength * rng(2).normal(size=(USERS, 32)) @ vectors.T
    catalog, items = with_items(REAL, [5] * 400, vectors=vectors)
    ranker = trained(name, catalog, items[:300], expit(logits - 1), **options)
    return ranker.score(VIEWERS, items[300:], catalog, rng()), logits[:, 300:]


def test_content_finds_a_planted_taste_where_mf_cannot():
    scores, logits = judged("content", 1)
    assert np.mean([np.corrcoef(pair)[0, 1] for pair in zip(scores, logits, strict=True)]) > 0.7
    assert np.ptp(judged("mf", 1, cold_start=True)[0], axis=1).max() < 1e-5


def test_content_learns_to_ignore_vectors_that_tell_nothing():
    assert (
        judged("content", 0)[0].std(axis=1).mean() < judged("content", 1)[0].std(axis=1).mean() / 5
    )


def test_content_goes_by_a_viewers_real_history_from_the_start():
    typical = unit(
        np.array([REAL.vectors[REAL.genres == genre].mean(axis=0) for genre in range(4)])
    )
    catalog, items = with_items(REAL, [5] * 4, vectors=typical)
    ranker = build("ranker", "content", {"exploration": 0.0}, Setup(WORLD, 0))
    ranker.fit(NO_FEEDBACK, catalog, rng())
    assert (
        ranker.score(VIEWERS, items, catalog, rng()).argmax(axis=1) == VIEWERS % 4
    ).mean() > 0.95


RANKERS = pytest.mark.parametrize(
    ("name", "options"), [("mf", {}), ("mf", {"cold_start": True}), ("content", {})]
)


@RANKERS
def test_clickbait_wins_on_clicks_and_loses_on_watch_time(name, options):
    """Creator 4's items are clicked twice as often as creator 8's, and watched a sixth as long."""
    catalog, items = with_items(REAL, [4, 8] * 11)
    clicks, seconds = np.tile([0.4, 0.2], (USERS, 10)), np.tile([40.0, 240.0], 10)

    def baits_lead(objective):
        ranker = trained(name, catalog, items[:20], clicks, seconds, objective=objective, **options)
        scores = ranker.score(VIEWERS, items, catalog, rng()).mean(axis=0)
        return scores[::2] - scores[1::2]  # the last pair was never shown

    assert baits_lead("clicks").min() > 0 > baits_lead("watch_time").max()


@pytest.mark.parametrize("power", [0.0, 0.7])
def test_length_counts_as_far_as_it_was_seen_to_add_seconds(power):
    durations = np.append(np.geomspace(60, 3600, 60), [100, 1000])
    catalog, items = with_items(REAL, [4] * 62, durations=durations)
    clicks, seconds = np.full((USERS, 60), 0.3), 20 * durations[:60] ** power
    ranker = trained("content", catalog, items[:60], clicks, seconds, objective="watch_time")
    expected = np.exp(ranker.score(VIEWERS, items[60:], replace(catalog, step=30), rng())).mean(0)
    assert expected == pytest.approx(0.3 * 20 * durations[60:] ** power, rel=0.15)


@pytest.mark.parametrize("name", ["random", "mf", "content"])
def test_a_viewer_and_item_get_one_draw_however_catalogs_differ(name):
    def scores(creators, viewers):
        options = {"cold_start": True} if name == "mf" else {}
        ranker = (
            PairedRandomRanker(0)
            if name == "random"
            else build("ranker", name, options, Setup(WORLD, 0))
        )
        catalog, items = with_items(replace(REAL, step=3), creators)
        ranker.fit(Feedback(VIEWERS, items[-1 - VIEWERS % 2], VIEWERS % 3 == 0), catalog, rng())
        return ranker.score(viewers, items, catalog, rng(len(items)))[-50:, -2:]

    assert scores([9, 7, 7], VIEWERS) == pytest.approx(scores([7, 7], VIEWERS[20:]), abs=1e-5)


def test_keyed_draws_are_independent_and_new_at_each_step():
    items = np.arange(len(REAL))

    def normals(step):
        scores = np.zeros((USERS, len(items)), np.float32)
        noise.add_normals(
            scores, np.full(len(items), 2.0), 0, VIEWERS, items, replace(REAL, step=step)
        )
        return scores / 2

    for draws in (normals(1), (noise.uniforms(0, VIEWERS, items, REAL) - 0.5) * 12**0.5):
        assert (draws.mean(), draws.std()) == pytest.approx((0, 1), abs=0.02)
        # The largest singular value of independent draws is about the sum of the sides' roots.
        assert np.linalg.norm(draws, 2) < 1.05 * (USERS**0.5 + len(items) ** 0.5)
    assert abs((normals(1) * normals(2)).mean()) < 0.02


def test_an_old_items_evidence_passes_to_its_creator_and_takes_no_more_room():
    forgetful, complete, catalog = Pull(CREATORS, 3), Pull(CREATORS, 1000), REAL
    for step in range(1, 41):
        catalog, items = with_items(replace(catalog, step=step), [1, 2])
        for pull in (forgetful, complete):
            probabilities = expit(pull.of(items, catalog)[0])
            residuals, curvatures = [0.7, 0.3] - probabilities, probabilities * (1 - probabilities)
            pull.learn(items, 20 * residuals, 20 * curvatures, catalog)
    catalog, unseen = with_items(catalog, [1, 2])
    assert (len(forgetful._items), len(complete._items)) == (8, 80)
    assert forgetful.of(unseen, catalog)[0] == pytest.approx(
        complete.of(unseen, catalog)[0], rel=0.05
    )
