"""The suite passes a sound class of a user's, and says what is wrong with a broken one."""

import subprocess
import sys

import numpy as np
import pytest

from pipeline.conformance.rerankers import RerankerSuite
from pipeline.simulation.arrays import NO_ITEM


class Rotation:
    """Marks down the creators that it has shown most."""

    depth = 50
    carries = ("shown",)

    def __init__(self, platform, penalty=0.5):
        self.platform, self.penalty = platform, penalty
        self.shown = np.zeros(platform.history.creator_count)

    def rerank(self, candidates, catalog, luck):
        items = candidates.items
        fatigue = self.shown[catalog.creators[items]] / max(self.shown.max(), 1)
        values = np.where(items == NO_ITEM, -np.inf, candidates.scores - self.penalty * fatigue)
        columns = np.argsort(-values, axis=1, kind="stable")[:, : self.platform.slate_size]
        slates = np.take_along_axis(items, columns, axis=1)
        np.add.at(self.shown, catalog.creators[slates[slates != NO_ITEM]], 1)
        return slates


class TestAUsersClass(RerankerSuite):
    component = Rotation
    knob = "penalty"


def spoiled(spoil):
    class Spoiled(Rotation):
        def rerank(self, candidates, catalog, luck):
            return spoil(super().rerank(candidates, catalog, luck), candidates, catalog)

    return Spoiled


def overwrite_scores(slates, candidates, catalog):
    candidates.scores[:] = 0
    return slates


class NoDepth(Rotation):
    depth = None


class Forgetful(Rotation):
    carries = ()


class DeadKnob(Rotation):
    def __init__(self, platform, penalty=0.5):
        super().__init__(platform)


class PointlessKnob(Rotation):
    def rerank(self, candidates, catalog, luck):
        slates = candidates.items[:, : self.platform.slate_size]
        return slates[:, ::-1] if self.penalty else slates


class OnlyRealItems(Rotation):
    def rerank(self, candidates, catalog, luck):
        np.zeros(self.platform.history.item_count)[candidates.items]
        return super().rerank(candidates, catalog, luck)


SLATES = "slates_hold_distinct_items_from_each_viewers_own_candidates"


@pytest.mark.parametrize(
    ("broken", "test", "message"),
    [
        (spoiled(lambda s, *_: s.tolist()), SLATES, "must return an int64 array"),
        (spoiled(lambda s, *_: s * 1.0), SLATES, "not float64"),
        (spoiled(lambda s, *_: s[:, :3]), SLATES, "viewers x slate size"),
        (spoiled(lambda s, *_: s[::-1]), SLATES, "not among that viewer's candidates"),
        (spoiled(lambda s, *_: s[:, [0, 0, 1, 2, 3]]), SLATES, "an item twice"),
        (spoiled(lambda s, *_: np.where(s % 7, s, NO_ITEM)), SLATES, "is short"),
        (spoiled(lambda s, c, _: c.items[:, :5]), "other_slate_sizes", "viewers x slate size"),
        (spoiled(lambda s, *_: s[:, ::-1]), "short_pools", "has a gap"),
        (spoiled(lambda s, *_: s.clip(0)), "an_empty_pool", "not among"),
        (spoiled(lambda s, *_: s.squeeze()), "no_viewers_or_one", "viewers x slate size"),
        (
            spoiled(lambda s, c, _: np.where(np.ptp(c.scores, axis=1)[:, None] > 0, s, NO_ITEM)),
            "equal_scores",
            "is short",
        ),
        (
            spoiled(lambda s, *_: np.random.default_rng().permuted(s, axis=1)),
            "one_seed_gives_the_same_slates",
            "luck.stream",
        ),
        (spoiled(overwrite_scores), "inputs_are_left_unchanged", "changed the candidates"),
        (NoDepth, "depth_is_a_positive_whole_number", "`depth` is None"),
        (Forgetful, "a_new_instance_goes_on_from_what_is_carried", "Name every attribute"),
        (DeadKnob, "the_knob_moves_a_trade_off", "check that the option is used"),
        (PointlessKnob, "the_knob_moves_a_trade_off", "nothing was gained"),
    ],
)
def test_a_fault_is_named(broken, test, message):
    suite = type("Suite", (TestAUsersClass,), {"component": broken})()
    with pytest.raises(AssertionError, match=message):
        getattr(suite, f"test_{test}")()


def test_a_class_that_knows_only_real_items_fails():
    suite = type("Suite", (RerankerSuite,), {"component": OnlyRealItems})()
    suite.test_short_pools()
    with pytest.raises(IndexError):
        suite.test_items_made_during_the_run()


@pytest.mark.slow
def test_the_suite_needs_no_pytest():
    code = "import sys; sys.modules['pytest'] = None; import pipeline.conformance.rerankers"
    subprocess.run([sys.executable, "-c", code], check=True)
