from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import pyversity
from pydantic import ValidationError

from pipeline.world.content.space import unit
from tests.simulation.rerankers.cases import Case

ITEMS, SLATE = 40, 8
LUCK = np.random.default_rng(0)
CREATORS, GENRES = LUCK.integers(9, size=ITEMS), LUCK.integers(4, size=ITEMS)
SCORES = LUCK.random((20, ITEMS))


def vectors(same_genre, same_creator):
    """Unit vectors whose cosines are the documented similarity."""
    parts = [np.eye(4)[GENRES], np.eye(9)[CREATORS], np.eye(ITEMS)]
    weights = [same_genre, same_creator, 1 - same_genre - same_creator]
    return np.hstack([part * weight**0.5 for part, weight in zip(parts, weights, strict=True)])


@pytest.mark.parametrize("strength", [0.1, 0.3, 0.8])
@pytest.mark.parametrize(("genre", "creator"), [(0.7, 0.2), (1, 0), (0.1, 0.6)])
def test_mmr_agrees_with_pyversity(strength, genre, creator):
    case = Case(
        "mmr", CREATORS, SLATE, GENRES, strength=strength, same_genre=genre, same_creator=creator
    )
    expected = [pyversity.mmr(vectors(genre, creator), row, SLATE, strength) for row in SCORES]
    assert case.slates(SCORES) == [result.indices.tolist() for result in expected]


@pytest.mark.parametrize("strength", [0.15, 0.3, 0.8])
@pytest.mark.parametrize(("genre", "creator"), [(0.7, 0.2), (0.9, 0), (0.1, 0.6)])
def test_dpp_agrees_with_pyversity(strength, genre, creator):
    case = Case(
        "dpp", CREATORS, SLATE, GENRES, strength=strength, same_genre=genre, same_creator=creator
    )
    alpha = (1 - strength) / (2 * strength)
    # Its quality is exp((1 - diversity) x scale x the score's z-value).
    expected = [
        pyversity.dpp(
            vectors(genre, creator), row, SLATE, diversity=0.5, scale=2 * alpha * row.std()
        )
        for row in SCORES
    ]
    assert case.slates(SCORES) == [result.indices.tolist() for result in expected]


@pytest.mark.parametrize("weight", [0.5, 0.9])
def test_similarity_blends_in_the_vectors_of_the_items_that_have_one(weight):
    content = unit(np.random.default_rng(1).random((ITEMS, 32)) ** 8)
    content[::3] = 0
    own = weight * content.any(axis=1, keepdims=True)
    whole = np.hstack([vectors(0.7, 0.2) * (1 - own) ** 0.5, content * own**0.5])
    expected = {
        "mmr": [pyversity.mmr(whole, row, SLATE, 0.5) for row in SCORES],
        "dpp": [pyversity.dpp(whole, row, SLATE, 0.5, scale=row.std()) for row in SCORES],
    }
    for name, results in expected.items():
        case = Case(name, CREATORS, SLATE, GENRES, strength=0.5, content_weight=weight)
        by_labels = case.slates(SCORES)
        case.catalog = replace(case.catalog, vectors=content)
        assert case.slates(SCORES) == [result.indices.tolist() for result in results] != by_labels


def test_dpp_fills_by_score_once_the_slate_spans_every_item():
    case = Case("dpp", range(5), 4, [0, 0, 0, 1, 1], same_genre=1, same_creator=0)
    assert case.slates([[1, 0.9, 0.2, 0.3, 0.25]]) == [[0, 3, 1, 4]]


@pytest.mark.parametrize("name", ["mmr", "dpp"])
def test_no_item_is_more_like_another_than_like_itself(name):
    with pytest.raises(ValidationError, match="add up to more than 1"):
        Case(name, [0], 1, same_genre=0.9)


def test_apdr_spreads_a_slate_as_far_as_the_viewers_history_allows():
    # Viewer 0's weights are 1.6 and 0.4: genre 0 adds 1.11, 0.65 and 0.46, and genre 1 adds 0.28.
    # Viewer 1 has no history, so both genres add 0.69, 0.41 and 0.29.
    case = Case("apdr", range(5), 3, [0, 0, 0, 1, 1], [(0, 0), (0, 1), (0, 2)], smoothing=1)
    assert case.slates([[1, 0.9, 0.8, 0.7, 0.6]] * 2) == [[0, 1, 2], [0, 3, 1]]


def test_apdr_finds_the_best_set():
    """Greedy is exact here, since the objective is a sum of one concave term for each genre."""
    genres, history = np.array([1, 0, 0, 0, 0, 2, 2, 3, 1, 3]), [(0, item) for item in range(6)]
    counts = np.bincount(genres[:6], minlength=4) + 2
    for scores in SCORES[:, :10]:

        def value(slate, scores=scores):
            spread = np.log1p(np.bincount(genres[list(slate)], minlength=4))
            return 0.6 * scores[list(slate)].sum() + 0.4 * counts / counts.mean() @ spread

        [slate] = Case("apdr", range(10), 4, genres, history, strength=0.4, smoothing=2).slates(
            [scores]
        )
        assert set(slate) == set(max(combinations(range(10), 4), key=value))
