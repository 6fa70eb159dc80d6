import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.simulation.negatives import NegativeSampler, PairSet
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers import bpr
from pipeline.simulation.rankers.baselines import PopularityRanker
from pipeline.simulation.rankers.bpr import Triples
from pipeline.simulation.rankers.protocol import NO_FEEDBACK, Feedback, History
from tests.simulation.worlds import USERS, agents, world

learned = pytest.mark.parametrize("name", ["mf", "bpr", "din", "dcn"])


def luck():
    return np.random.default_rng(0)


def test_pop_counts_watches_and_gives_a_new_item_its_creators_mean():
    catalog = Catalog(np.array([0, 0, 1]), np.zeros(3, int), np.ones(3), ("a", "b", "c"))
    ranker = PopularityRanker(History(np.array([0, 1, 0]), np.array([0, 0, 2]), 2, 2, 1, 3))
    feedback = Feedback(np.array([0, 1]), np.array([1, 2]), np.array([True, False]))
    ranker.fit(feedback, catalog, luck())
    catalog = catalog.extended(np.array([0]), np.array([0]), np.ones(1), ["new"])
    assert ranker.score(np.array([1]), np.arange(4), catalog, luck()).tolist() == [[2, 1, 1, 1.5]]


@learned
def test_items_never_seen_are_ranked_by_each_viewers_taste(name):
    setting = world()
    ranker, catalog = agents(setting, ranker=name).ranker, Catalog.of_real_items(setting.sample)
    ranker.fit(NO_FEEDBACK, catalog, luck())
    new = len(catalog) + np.arange(4)
    catalog = catalog.extended(np.arange(4, 8), np.arange(4), np.ones(4), ["new"] * 4)
    best = ranker.score(np.arange(USERS), new, catalog, luck()).argmax(axis=1)
    assert (best == np.arange(USERS) % 4).mean() > 0.95


@learned
def test_simulated_feedback_tells_twins_apart(name):
    setting = world()
    ranker, catalog = agents(setting, ranker=name).ranker, Catalog.of_real_items(setting.sample)
    twins = len(catalog) + np.arange(2)
    catalog = catalog.extended(np.array([5, 5]), np.array([1, 1]), np.ones(2), ["new"] * 2)
    items = np.tile(twins, USERS)
    ranker.fit(Feedback(np.repeat(np.arange(USERS), 2), items, items == twins[1]), catalog, luck())
    scores = ranker.score(np.arange(USERS), twins, catalog, luck())
    assert (scores[:, 1] > scores[:, 0]).all()


def test_a_negative_is_never_an_item_that_the_user_touched():
    sampler = NegativeSampler(np.array([0, 0, 1]), np.array([3, 5, 9]))
    items, usable = sampler.draw(np.zeros(100, int), luck())
    assert set(items[usable]) == {9}


pairs = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)))


@settings(deadline=None)
@given(pairs, pairs)
def test_a_pair_set_agrees_with_a_plain_set(held, asked):
    held_columns, asked_columns = (np.array(p, int).reshape(-1, 2).T.copy() for p in (held, asked))
    assert PairSet(*held_columns).holds(*asked_columns).tolist() == [p in held for p in asked]


def test_bpr_never_takes_a_clicked_item_as_a_negative():
    history = History(np.array([0, 1, 2]), np.array([0, 1, 2]), 3, 1, 1, 3)
    # Viewer 0 watches real item 1 and skips item 0, which it really commented on.
    shown = [(0, 1, 1), (0, 0, 0), (0, 4, 0), (2, 5, 0), (0, 6, 0), (1, 4, 1), (2, 6, 1)]
    viewers, items, watched = np.array(shown).T.copy()
    triples, stream = Triples(history, Feedback(viewers, items, watched == 1)), luck()
    drawn = {tuple(row) for _ in range(60) for row in triples.draw(stream).tolist()}
    real = {(0, 0, 2), (1, 1, 0), (1, 1, 2), (2, 2, 0), (2, 2, 1)}
    assert drawn == real | {(0, 1, 4), (0, 1, 6), (2, 6, 5)}


def test_a_bpr_step_follows_the_gradient_of_the_pairwise_loss():
    viewers, table = luck().normal(0, 0.5, (2, 6, 4)).astype(np.float32)
    parts = np.array([[0, 2, 3], [1, 2, 4]])  # two items of one genre
    viewer, gap = viewers[0].copy(), table[parts[0]].sum(axis=0) - table[parts[1]].sum(axis=0)
    step = 0.1 / (1 + np.exp(viewer @ gap))
    expected = table + step * np.outer([1, -1, 0, 1, -1, 0], viewer)
    bpr._descend(viewers, table, parts, np.array([[0, 0, 1]]), 0.1, 0.0)
    assert table == pytest.approx(expected, abs=1e-6)
    assert viewers[0] == pytest.approx(viewer + step * gap * [1, 1, 1, 0], abs=1e-6)
