"""What every re-ranker must do."""

from copy import deepcopy
from dataclasses import astuple
from functools import cache
from typing import Any, ClassVar

import numpy as np

from pipeline.conformance.slate_requests import Request, requests
from pipeline.conformance.suite import Suite
from pipeline.conformance.worlds import small_world
from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.engine.retrieval import relevance
from pipeline.simulation.engine.state import declares_state, restore, state_of
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.rerankers.protocol import Reserving


class RerankerSuite(Suite):
    """To test your trade-off too, name its option in `knob`, with a `low` and a `high` value."""

    role = "reranker"
    knob: ClassVar[str | None] = None
    low: ClassVar[Any] = 0.0
    high: ClassVar[Any] = 1.0

    def benefits(self, slates: Ints, catalog: Catalog) -> dict[str, float]:
        """The knob must raise one of these by 1%. Override this if it aims at something else."""
        genres = [len(set(catalog.genres[slate])) for slate in slates]
        exposures = np.bincount(catalog.creators[slates].ravel())
        return {
            "genres in a slate": float(np.mean(genres)),
            "effective number of creators": float(exposures.sum() ** 2 / (exposures**2).sum()),
        }

    def test_depth_is_a_positive_whole_number(self) -> None:
        depth = getattr(self.build(_world()), "depth", None)
        assert isinstance(depth, int | np.integer) and depth >= 1, (
            f"`depth` is {depth!r}; set it to the number of candidates to get for each viewer."
        )

    def test_slates_hold_distinct_items_from_each_viewers_own_candidates(self) -> None:
        self._serve()

    def test_other_slate_sizes(self) -> None:
        for slate_size in (1, 12):
            self._serve(slate_size=slate_size)

    def test_short_pools(self) -> None:
        for pool_size in (1, 3, 7):
            self._serve(pool_size=pool_size)

    def test_an_empty_pool(self) -> None:
        self._serve(pool_size=0)

    def test_no_viewers_or_one(self) -> None:
        for viewers in (0, 1):
            self._serve(viewers=viewers)

    def test_items_made_during_the_run(self) -> None:
        self._serve(new_items=60)

    def test_negative_scores_from_the_ranker(self) -> None:
        self._serve(scale=1000.0, shift=-1e6)

    def test_equal_scores(self) -> None:
        self._serve(scale=0.0)

    def test_it_goes_on_after_steps_with_no_viewers_or_items(self) -> None:
        reranker = self.build(_world())
        steps: list[dict[str, Any]] = [{"viewers": 0}, {}, {"pool_size": 0}, {"pool_size": 1}, {}]
        for changes in steps:
            for request in requests(_world(), reranker.depth, steps=1, **changes):
                _answer(reranker, request)

    def test_one_seed_gives_the_same_slates(self) -> None:
        first, again = ([slates for _, slates in self._serve()] for _ in range(2))
        assert all(map(np.array_equal, first, again)), (
            "Two runs with one seed gave different slates. Take every random draw from "
            "`luck.stream(...)`, and keep state on the instance, not on the class."
        )

    def test_inputs_are_left_unchanged(self) -> None:
        reranker = self.build(_world())
        for request in requests(_world(), reranker.depth):
            before = deepcopy(request)
            reranker.rerank(request.candidates, request.catalog, request.streams)
            for name in ("candidates", "catalog"):
                old, new = astuple(getattr(before, name)), astuple(getattr(request, name))
                assert all(map(np.array_equal, old, new)), (
                    f"`rerank` changed the {name}, which the engine goes on using. Work on a copy."
                )

    def test_a_new_instance_goes_on_from_what_is_carried(self) -> None:
        original = self.build(_world())
        if not declares_state(original):  # allowed, at the price of checkpoints
            return
        for request in requests(_world(), original.depth):
            restored = self.build(_world())
            restore(restored, state_of(original))
            assert np.array_equal(_answer(restored, request), _answer(original, request)), (
                f"At step {request.streams.step}, an instance restored from `carries` = "
                f"{original.carries} gave other slates. Name every attribute that `rerank` changes."
            )

    def test_the_knob_moves_a_trade_off(self) -> None:
        if self.knob is None:
            return
        (kept_low, low), (kept_high, high) = (
            self._outcome({self.knob: value}) for value in (self.low, self.high)
        )
        turn = f"From {self.knob} = {self.low} to {self.high}"
        assert kept_high < kept_low, (
            f"{turn}, relevance went from {kept_low:.1f} to {kept_high:.1f}. It should fall: "
            "check that the option is used, and that `high` is its stronger end."
        )
        moves = ", ".join(f"{name} from {low[name]:.3g} to {high[name]:.3g}" for name in low)
        assert any(high[name] - low[name] > 0.01 * abs(low[name]) for name in low), (
            f"{turn}, relevance fell and nothing was gained: {moves}. If the knob aims at "
            "something else, override `benefits`."
        )

    def _outcome(self, options: dict[str, Any]) -> tuple[float, dict[str, float]]:
        served = self._serve(options)
        kept = sum(relevance(request.candidates, slates) for request, slates in served)
        slates = np.concatenate([slates for _, slates in served])
        full = slates[(slates != NO_ITEM).all(axis=1)]
        return kept, self.benefits(full, served[-1][0].catalog)

    def _serve(
        self, options: dict[str, Any] | None = None, slate_size: int = 5, **changes: Any
    ) -> list[tuple[Request, Ints]]:
        world = _world(slate_size)
        reranker = self.build(world, **(options or {}))
        reserved = reranker.reserved if isinstance(reranker, Reserving) else None
        made = requests(world, reranker.depth, reserved=reserved, **changes)
        return [(request, _answer(reranker, request)) for request in made]


@cache
def _world(slate_size: int = 5) -> World:
    return small_world(slate_size=slate_size)


def _answer(reranker: Any, request: Request) -> Ints:
    """The re-ranker's slates, once they have passed what holds for every slate."""
    offered, size = request.candidates.items.copy(), request.slate_size
    slates = reranker.rerank(request.candidates, request.catalog, request.streams)
    assert isinstance(slates, np.ndarray) and slates.dtype == np.int64, (
        f"`rerank` must return an int64 array, not {getattr(slates, 'dtype', type(slates))}."
    )
    assert slates.shape == (len(offered), size), (
        f"`rerank` must return viewers x slate size, {(len(offered), size)}, not {slates.shape}."
    )
    for slate, row in zip(slates.tolist(), offered.tolist(), strict=True):
        own = set(row) - {NO_ITEM}
        shown, due = [item for item in slate if item != NO_ITEM], min(size, len(own))
        assert own.issuperset(shown), (
            f"The slate {slate} holds {sorted(set(shown) - own)}, which are not among that "
            "viewer's candidates. Return values of `candidates.items`, not its columns."
        )
        assert len(set(shown)) == len(shown), f"The slate {slate} holds an item twice."
        assert len(shown) == due, f"The slate {slate} is short: {len(own)} candidates were given."
        assert slate[:due] == shown, f"The slate {slate} has a gap; NO_ITEM belongs at its end."
    return slates.copy()
