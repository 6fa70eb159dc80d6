import numpy as np
import pytest

from pipeline.simulation.arrays import NO_ITEM
from pipeline.simulation.engine.retrieval import retrieve
from pipeline.simulation.streams import Streams


class Fixed:
    def __init__(self, scores):
        self.scores = np.array(scores)

    def score(self, viewers, items, catalog, streams):
        return np.tile(self.scores[items], (len(viewers), 1))


def best(scores, shown, depth, step=1):
    viewers, pool = np.arange(len(shown)), np.arange(len(scores))
    return retrieve(Fixed(scores), viewers, pool, np.array(shown), depth, pool, Streams(0, step))


def test_the_best_unseen_items_come_first_scaled_and_a_short_row_is_padded():
    found = best([-3.0, -1.0, -5.0, -2.0], [[NO_ITEM, NO_ITEM], [1, 3]], 3)
    assert found.items.tolist() == [[1, 3, 0], [0, 2, NO_ITEM]]
    assert found.scores.tolist() == [[1, 0.75, 0.5], [1, 0, 0]]


def test_ties_favour_no_item():
    firsts = [best([1.0] * 4, [[NO_ITEM]], 1, step).items[0, 0] for step in range(400)]
    assert np.bincount(firsts) / 400 == pytest.approx([0.25] * 4, abs=0.07)


@pytest.mark.parametrize("scale", [1, 1e-300, 1e307])
@pytest.mark.parametrize("depth", [1, 5, 17, 150, 300])
def test_any_depth_agrees_with_a_stable_sort(depth, scale):
    scores = np.random.default_rng(0).normal(size=200).round(1) * scale * 4
    pool = Streams(0, 1).stream("ties").permutation(200)
    expected = [item for item in pool[np.argsort(-scores[pool], kind="stable")] if item != 7]
    found = best(scores, [[7]], depth)
    assert found.items[0].tolist() == [*expected, *[NO_ITEM] * depth][:depth]
    assert found.scores[0, 0] == 1
    assert (np.diff(found.scores) <= 0).all()
    assert (found.scores >= 0).all()
