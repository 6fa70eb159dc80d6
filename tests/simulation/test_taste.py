import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.viewers import taste
from pipeline.simulation.viewers.features import FEATURES, TasteFeatures
from pipeline.simulation.viewers.holdout import hold_out
from pipeline.simulation.viewers.taste import TasteModel
from tests.simulation.worlds import USERS, sample


def one_genre(item_creators, users, items):
    creators = max(item_creators) + 1
    return Sample(
        genres=("Music",),
        creator_ids=tuple(map(str, range(creators))),
        items_per_day=np.ones(creators),
        user_ids=tuple(map(str, range(max(users) + 1))),
        items=(OwnItem("v", "Music", "Video"),) * len(item_creators),
        item_creators=np.array(item_creators),
        item_genres=np.zeros(len(item_creators), np.int64),
        interaction_users=np.array(users),
        interaction_items=np.array(items),
    )


def logits(real, users, items):
    return TasteModel.fit(real).logits(users, items, Catalog.of_real_items(real))


def test_a_viewer_prefers_the_genre_that_its_user_commented_on():
    one_of_each_genre = np.array([4, 5, 6, 7]) * 8 + 1
    users, items = np.repeat(np.arange(USERS), 4), np.tile(one_of_each_genre, USERS)
    best = logits(sample(), users, items).reshape(USERS, 4).argmax(axis=1)
    assert (best == np.arange(USERS) % 4).mean() > 0.95


def test_a_viewer_prefers_an_unmet_creator_whose_audience_is_like_it():
    """Even users follow creators 0 to 19, odd ones the rest. The first 40 met neither 0 nor 20."""
    luck = np.random.default_rng(0)
    liked = [
        luck.choice(np.arange(5 * (user < 40), 100), 10, replace=False) + 100 * (user % 2)
        for user in range(400)
    ]
    real = one_genre(np.arange(200) // 5, np.arange(4000) // 10, np.concatenate(liked))
    best = logits(real, np.arange(80) // 2, np.tile([0, 100], 40)).reshape(40, 2).argmax(axis=1)
    assert best.tolist() == [0, 1] * 20


def test_no_taste_is_found_in_random_interactions():
    """It would be, if an interaction counted towards its own features."""
    luck = np.random.default_rng(1)
    items = np.concatenate([luck.choice(1000, 10, replace=False) for _ in range(1000)])
    real = one_genre(np.arange(1000) // 20, np.arange(10_000) // 10, items)
    assert logits(real, real.interaction_users, items).std() < 0.15


def test_features_worked_by_hand():
    real = one_genre([0, 0, 1, 1], users=[0, 0, 0, 1], items=[0, 1, 2, 0])
    row = TasteFeatures(real).of(np.array([0]), np.array([1]), Catalog.of_real_items(real))[0]
    found = dict(zip(FEATURES, row, strict=True))
    assert found["genre_share"] == found["skill"] == 1
    assert found["affinity"] == pytest.approx((2 / 3) ** 0.5)
    assert found["popularity"] == pytest.approx((np.log(2.5) - np.log(1.5)) / 2)
    assert found["output"] == pytest.approx(np.log(2))
    assert found["breadth"] == pytest.approx((2 / 3 - 1) / 2)


def test_kinship_does_not_count_a_creator_towards_itself():
    real = one_genre([0, 1, 2], users=[0, 1, 1], items=[0, 0, 1])
    rows = TasteFeatures(real).of(np.array([0, 0]), np.array([0, 1]), Catalog.of_real_items(real))
    own, kindred = rows[:, FEATURES.index("kinship")]
    assert own == pytest.approx(0, abs=1e-9)
    assert kindred > 0.1


def test_a_new_item_scores_as_a_real_one_of_its_creator_and_genre():
    real = sample()
    old = Catalog.of_real_items(real)
    catalog = old.extended(old.creators[1:2], old.genres[1:2], old.skills[1:2], ["New"])
    first, second = TasteModel.fit(real).logits(np.array([3, 3]), np.array([1, len(old)]), catalog)
    assert first == pytest.approx(second)


def test_a_fit_repeats_and_chunks_change_nothing(monkeypatch):
    users, items = np.arange(USERS), np.arange(USERS)
    whole = logits(sample(), users, items)
    monkeypatch.setattr(taste, "_PAIRS_PER_CHUNK", 7)
    assert logits(sample(), users, items).tolist() == whole.tolist()


@pytest.mark.parametrize("item_creators", [[0, 0], [0, 1]])
def test_one_interaction_for_each_user_is_enough(item_creators):
    real = one_genre(item_creators, users=[0, 1], items=[0, 1])
    assert np.isfinite(logits(real, np.array([0]), np.array([1]))).tolist() == [True]


def test_a_sample_with_no_negative_is_refused():
    with pytest.raises(InputError, match="no tastes"):
        TasteModel.fit(one_genre([0, 0], users=[0, 0], items=[0, 1]))


def test_memory_does_not_grow_with_users_times_creators():
    TasteFeatures(sample())  # so that imports are not counted
    items = np.random.default_rng(0).integers(4000, size=100_000)
    real = one_genre(np.arange(4000), np.arange(100_000) // 5, items)
    tracemalloc.start()
    TasteFeatures(real)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 4000


def test_the_last_fifth_of_each_user_is_held_out_beside_items_that_it_never_touched():
    real = one_genre([0] * 20, users=[0] * 5 + [1] * 6, items=[4, 3, 2, 1, 0, 5, 6, 7, 8, 9, 10])
    earlier, pairs = hold_out(real, 3, "test")
    assert earlier.interaction_items.tolist() == [4, 3, 2, 1, 5, 6, 7, 8]
    assert pairs.items[pairs.liked].tolist() == [0, 9, 10]
    assert np.bincount(pairs.ranks).tolist() == [3, 3, 3, 3]
    assert set(pairs.items[~pairs.liked & (pairs.users == 0)]) <= set(range(5, 11))
    assert set(pairs.items[~pairs.liked & (pairs.users == 1)]) <= set(range(5))


def test_users_may_be_interleaved():
    real = one_genre([0] * 4, users=[0, 0, 1, 1], items=[0, 1, 2, 3])
    mixed = replace(real, interaction_users=np.array([0, 1, 0, 1]))
    assert hold_out(mixed, 1, "test")[0].interaction_items.tolist() == [0, 1]
