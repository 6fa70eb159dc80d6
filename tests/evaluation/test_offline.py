from dataclasses import replace
from math import log2

import numpy as np
import pytest

from pipeline.errors import RunError
from pipeline.evaluation.validation import rankers
from pipeline.evaluation.validation.rankers import OfflineTest
from pipeline.simulation.components import build
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.rules import PaperRules
from pipeline.simulation.rankers.baselines import RandomRanker
from pipeline.simulation.setup import Setup
from tests.simulation.worlds import sample


class LowestFirst(RandomRanker):
    def score(self, viewers, items, catalog, luck):
        return np.tile(-items, (len(viewers), 1))


def liking(*items_by_user):
    users = np.repeat(np.arange(len(items_by_user)), [len(items) for items in items_by_user])
    items = np.concatenate(items_by_user)
    return OfflineTest.of(replace(sample(), interaction_users=users, interaction_items=items))


def test_a_case_worked_by_hand():
    # User 0 trains on 0 to 4, so its ranking starts 5, 6, 7. User 2 has nothing to train on.
    test = liking([0, 1, 2, 3, 4, 7, 99], [50, 0], [1])
    recall, ndcg = test.score(LowestFirst())
    assert (recall["value"], recall["users"], recall["k"]) == (0.75, 2, 10)
    assert ndcg["value"] == pytest.approx((1 / log2(4) / (1 + 1 / log2(3)) + 1) / 2)


def test_a_perfect_ranking_has_an_ndcg_of_one_and_one_user_no_interval():
    recall, ndcg = liking([*range(100, 160), *range(15)]).score(LowestFirst())
    assert (recall["value"], ndcg["value"], ndcg["ci_low"]) == (10 / 15, 1, None)


def test_an_item_counts_once_where_fewer_than_k_are_left_to_rank():
    tiny = replace(
        sample(),
        **{name: getattr(sample(), name)[:2] for name in ("items", "item_creators", "item_genres")},
        interaction_users=np.array([0, 0, 1, 1]),
        interaction_items=np.array([0, 1, 1, 0]),
    )
    assert [row["value"] for row in OfflineTest.of(tiny).score(LowestFirst())] == [1, 1]


def test_a_ranker_that_diverges_gets_no_score():
    test = OfflineTest.of(sample())
    setup = Setup(World.draw(test.training, PaperRules()), 0)
    ranker = build("ranker", "mf", {"regularisation": 1000.0}, setup)
    with pytest.raises(RunError, match="not finite"), np.errstate(all="ignore"):
        test.score(ranker)


def test_the_interval_of_a_random_ranker_holds_what_chance_gives():
    recall, _ = OfflineTest.of(sample()).score(RandomRanker())
    assert 0 < recall["ci_low"] < 10 / (256 - 9) < recall["ci_high"] < 0.1


def test_chunks_change_nothing_and_users_are_capped(monkeypatch):
    whole = OfflineTest.of(sample()).by_user(LowestFirst())["ndcg"]
    for name, value in (("_SCORES_PER_CHUNK", 1000), ("_SCORES", 256 * 50), ("_FEWEST_USERS", 9)):
        monkeypatch.setattr(rankers, name, value)
    capped = OfflineTest.of(sample())
    assert len(capped.users) == 50
    assert capped.by_user(LowestFirst())["ndcg"].tolist() == whole[capped.users].tolist()
