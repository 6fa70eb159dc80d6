import numpy as np
import pytest

from pipeline.conformance.rerankers import RerankerSuite
from pipeline.conformance.slate_requests import requests
from pipeline.conformance.worlds import small_sample, small_world
from pipeline.simulation.arrays import NO_ITEM
from pipeline.simulation.components import build
from pipeline.simulation.engine.state import declares_state
from pipeline.simulation.rerankers.registry import RERANKERS
from pipeline.simulation.setup import Setup


class BuiltIn(RerankerSuite):
    def test_it_can_be_checkpointed(self):
        assert declares_state(self.build())


class Method(BuiltIn):
    knob = "strength"
    aim = "effective number of creators"

    def benefits(self, slates, catalog):
        return {self.aim: super().benefits(slates, catalog)[self.aim]}

    @pytest.mark.parametrize("changes", [{}, {"scale": 0.0}, {"pool_size": 6}])
    def test_no_strength_gives_the_rankers_own_slates(self, changes):
        for request, slates in self._serve({"strength": 0}, steps=3, **changes):
            assert slates.tolist() == request.candidates.items[:, :5].tolist()

    @pytest.mark.parametrize("options", [{"strength": 1}, {"strength": 1e-300}, {"depth": 1}])
    @pytest.mark.filterwarnings("error::RuntimeWarning")
    def test_extreme_options_give_valid_slates(self, options):
        for changes in ({}, {"scale": 0.0}, {"pool_size": 3}, {"pool_size": 0}, {"viewers": 0}):
            self._serve(options, steps=2, **changes)

    def test_the_default_lies_between_the_ends_and_does_its_job(self):
        (plain, before), (kept, after), (least, _) = (
            self._outcome(options) for options in ({"strength": 0}, {}, {"strength": 1})
        )
        assert plain > kept > least
        assert after[self.aim] > 1.05 * before[self.aim]


class Diversifier(Method):
    aim = "genres in a slate"


class Stateful(Method):
    def test_state_stays_bounded_when_no_slate_can_be_fair(self):
        """Only the first viewer is offered more than a slate, so some debts can never be paid."""
        reranker = self.build(strength=1)
        [request] = requests(small_world(), 300, steps=1, viewers=30, pool_size=20)
        request.candidates.items[1:, 5:], request.candidates.scores[1:, 5:] = NO_ITEM, 0
        sizes = []
        for _ in range(2):
            for _ in range(80):
                reranker.rerank(request.candidates, request.catalog, request.streams)
            sizes.append(max(np.abs(getattr(reranker, name)).max() for name in reranker.carries))
        assert 0 < sizes[1] < 1.2 * sizes[0]

    def test_a_creator_with_nothing_on_offer_is_owed_no_more(self):
        reranker = self.build()
        [first] = requests(small_world(), 300, steps=1)
        [later] = requests(small_world(creators=16), 300, steps=1)
        reranker.rerank(first.candidates, first.catalog, first.streams)
        before = np.array([getattr(reranker, name) for name in reranker.carries])
        reranker.rerank(later.candidates, later.catalog, later.streams)
        after = np.array([getattr(reranker, name) for name in reranker.carries])
        assert (after[:, 16:] == before[:, 16:]).all()
        assert (after[:, :16] != before[:, :16]).any()


class TestNone(BuiltIn):
    component = "none"


class TestMmr(Diversifier):
    component = "mmr"


class TestDpp(Diversifier):
    component = "dpp"


class TestApdr(Diversifier):
    component = "apdr"


class TestFairRec(Stateful):
    component = "fairrec"


class TestFairCo(Stateful):
    component = "fairco"

    def benefits(self, slates, catalog):
        """Its aim is evenness after dividing by merit. Every creator here has as many items."""
        merits = np.bincount(catalog.creators[small_sample().interaction_items])
        shares = np.bincount(catalog.creators[slates].ravel(), minlength=len(merits)) / merits
        return {self.aim: shares.sum() ** 2 / (shares**2).sum()}


class TestTfrom(Stateful):
    component = "tfrom"


class TestPmmf(Stateful):
    component = "pmmf"


class TestCpFair(Method):
    component = "cpfair"


class TestSwap(BuiltIn):
    component = "swap"
    knob, low, high = "count", 0, 5

    @pytest.mark.parametrize("count", [0, 1, 3])
    def test_it_swaps_exactly_that_many(self, count):
        for request, slates in self._serve({"count": count}, steps=2):
            assert ((slates != request.candidates.items[:, :5]).sum(axis=1) == count).all()


class TestNewCreatorSlots(BuiltIn):
    component = "new_creator_slots"
    options = {"share": 0.3}  # noqa: RUF012
    knob = "share"

    def build(self, world=None, **options):
        """The last eight creators are new."""
        setup = Setup(
            world or small_world(), 0, creator_records={f"c{n}": (None, 0) for n in range(24, 32)}
        )
        return build(self.role, self.component, self.options | options, setup)

    def benefits(self, slates, catalog):
        return {"new creators' share": (catalog.creators[slates] >= 24).mean()}


def test_no_built_in_is_left_out():
    suites = [suite for name, suite in globals().items() if name.startswith("Test")]
    assert sorted(suite.component for suite in suites) == sorted(RERANKERS)
    assert [suite.component for suite in suites if not issubclass(suite, Method)] == [
        "none",
        "swap",
        "new_creator_slots",
    ]
