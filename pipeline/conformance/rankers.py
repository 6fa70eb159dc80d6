"""What every ranker must do."""

from copy import deepcopy
from typing import Any, ClassVar

import numpy as np

from pipeline.conformance.suite import Suite
from pipeline.conformance.worlds import (
    CREATORS,
    GENRES,
    ITEMS_EACH,
    USERS,
    borrowed_content,
    small_sample,
    small_world,
)
from pipeline.simulation.arrays import NO_ITEM, Ints, Scores
from pipeline.simulation.components import build
from pipeline.simulation.creators.protocol import Profile
from pipeline.simulation.engine.retrieval import retrieve
from pipeline.simulation.engine.simulation import Agents, Simulation
from pipeline.simulation.engine.state import declares_state, restore, state_of
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.protocol import NO_FEEDBACK, Feedback, Ranker
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action

_K = 5
_OTHERS = {"creator": "history", "viewer": "calibrated", "reranker": "none", "information": "none"}


class RankerSuite(Suite):
    role = "ranker"
    learns: ClassVar[bool] = True  # False if it is not meant to beat a random ranking

    def test_scores_are_a_finite_matrix_of_viewers_by_items(self) -> None:
        ranker, catalog = self._fitted(), _catalog(2)
        for viewers, items in ((np.arange(USERS), [200, 3, 77]), ([7], [5, 4]), ([2, 9], [0])):
            _score(ranker, np.array(viewers), np.array(items), catalog)

    def test_a_slate_has_distinct_items_that_the_viewer_has_not_been_shown(self) -> None:
        ranker, catalog, viewers = self._fitted(), _catalog(2), np.arange(USERS)
        pool = np.arange(len(catalog))[-40:]
        first = _slates(ranker, pool, np.full((USERS, 1), NO_ITEM), catalog)
        second = _slates(ranker, pool, first, catalog)
        for viewer in viewers:
            both = {*first[viewer], *second[viewer]}
            assert len(both & set(pool)) == 2 * _K, (
                f"Viewer {viewer} got {first[viewer]} and then {second[viewer]}, not "
                f"{2 * _K} different items of the pool."
            )

    def test_a_pool_shorter_than_a_slate_is_served_whole(self) -> None:
        ranker, catalog = self._fitted(), _catalog(2)
        for size in (1, _K - 1):
            pool = np.arange(len(catalog))[-size:]
            slates = _slates(ranker, pool, np.full((USERS, 1), NO_ITEM), catalog)
            assert (np.sort(slates[:, :size]) == pool).all(), f"A pool of {size} lost an item."

    def test_items_newer_than_the_last_fit_are_scored(self) -> None:
        ranker = self._fitted()
        for catalog in (_catalog(3), _catalog(4)):
            _score(ranker, np.arange(USERS), np.arange(len(catalog))[::-1].copy(), catalog)

    def test_feedback_may_be_empty_or_all_of_one_kind(self) -> None:
        ranker, catalog = self.build(), _catalog(1)
        some = _feedback(catalog)
        skips = np.zeros(len(some.items), bool)
        kinds = [Feedback(some.viewers, some.items, watched) for watched in (skips, ~skips)]
        for step, feedback in enumerate([NO_FEEDBACK, *kinds, NO_FEEDBACK]):
            ranker.fit(feedback, catalog, Streams(0, step).stream("fit"))
            _score_all(ranker, catalog)

    def test_the_same_seed_gives_the_same_scores(self) -> None:
        first, again = (_score_all(self._fitted(), _catalog(3)) for _ in range(2))
        assert np.array_equal(first, again), (
            "Two rankers that were built and fitted alike scored differently. Take every random "
            "number from `luck`, or from a generator seeded with `platform.seed`."
        )

    def test_its_inputs_are_left_unchanged(self) -> None:
        world, catalog = small_world(), _catalog(1)
        feedback, viewers, items = _feedback(catalog), np.arange(9), np.array([8, 260, 2])
        given = {"viewers": viewers, "items": items}
        for name, holder in {"feedback": feedback, "catalog": catalog}.items():
            arrays = {k: v for k, v in vars(holder).items() if isinstance(v, np.ndarray)}
            given |= {f"{name}.{field}": array for field, array in arrays.items()}
        before = deepcopy(given)
        ranker = self.build(world)
        ranker.fit(feedback, catalog, Streams(0).stream("fit"))
        ranker.score(viewers, items, catalog, Streams(0).stream("score"))
        changed = [name for name in given if not np.array_equal(given[name], before[name])]
        assert not changed, f"The ranker changed {', '.join(changed)}. Work on a copy."

    def test_it_goes_on_alike_from_what_it_carries(self) -> None:
        saved, restored = self._fitted(), self.build()
        if not declares_state(saved):
            return  # its runs are never checkpointed
        state = state_of(saved)
        odd = [name for name, value in state.items() if not _is_plain(value)]
        assert not odd, (
            f"`carries` names {', '.join(odd)}, but a checkpoint holds only NumPy arrays, "
            "numbers, strings, None, and lists, tuples and dicts of these."
        )
        restore(restored, state)
        catalog, streams = _catalog(3), Streams(0, 11)
        for moment in ("at once", "after the next fit"):
            assert np.array_equal(_score_all(saved, catalog), _score_all(restored, catalog)), (
                f"Restored from {list(state)}, the ranker scored differently {moment}. "
                "`carries` must name all that `fit` or `score` changes."
            )
            for ranker in (saved, restored):
                ranker.fit(_feedback(catalog), catalog, streams.stream("fit"))

    def test_simulated_viewers_watch_more_than_under_random_ranking(self) -> None:
        if not self.learns:
            return
        ours, chance = (_watches(ranker) for ranker in (self.build(), None))
        assert ours > chance + 4 * np.sqrt(2 * chance), (  # four standard errors
            f"Viewers watched {ours} items, and {chance} under random ranking. A higher score "
            "must mean a better item. If this ranker is not meant to win, set `learns = False`."
        )

    def _fitted(self) -> Ranker:
        """Fitted as at step 1, and then again with new items and feedback on them."""
        ranker: Ranker = self.build()
        ranker.fit(NO_FEEDBACK, _catalog(0), Streams(0, 1).stream("fit"))
        ranker.fit(_feedback(_catalog(2)), _catalog(2), Streams(0, 6).stream("fit"))
        return ranker


def _catalog(rounds: int) -> Catalog:
    """The real items, and this many new ones from each creator."""
    numbers = np.arange(rounds * CREATORS)
    genres, titles = (numbers + numbers // CREATORS) % len(GENRES), [f"New {n}" for n in numbers]
    real = Catalog.of_real_items(small_sample())
    content = borrowed_content(genres * ITEMS_EACH + 1 + numbers % (ITEMS_EACH - 1))  # of its genre
    return real.extended(numbers % CREATORS, genres, np.full(len(numbers), 0.5), titles, **content)


def _feedback(catalog: Catalog) -> Feedback:
    """A slate of recent items for every second viewer."""
    rng, viewers = Streams(0).stream("feedback"), np.arange(0, USERS, 2)
    items = len(catalog) - 1 - np.concatenate([rng.permutation(80)[:_K] for _ in viewers])
    return Feedback(np.repeat(viewers, _K), items, rng.random(len(items)) < 0.3)


def _score(ranker: Ranker, viewers: Ints, items: Ints, catalog: Catalog) -> Scores:
    scores, shape = (
        ranker.score(viewers, items, catalog, Streams(0).stream("score")),
        (len(viewers), len(items)),
    )
    assert isinstance(scores, np.ndarray), f"`score` gave a {type(scores).__name__}, not an array."
    assert scores.shape == shape, (
        f"`score` gave shape {scores.shape}, not viewers by items, {shape}."
    )
    assert scores.dtype.kind in "fiu", f"`score` gave {scores.dtype} values, not numbers."
    bad = items[~np.isfinite(scores).all(axis=0)]
    assert not len(bad), f"`score` gave a value that is not finite, as for item {bad[0]}."
    return scores.copy()


def _score_all(ranker: Ranker, catalog: Catalog) -> Scores:
    return _score(ranker, np.arange(USERS), np.arange(len(catalog)), catalog)


def _slates(ranker: Ranker, pool: Ints, shown: Ints, catalog: Catalog) -> Ints:
    viewers = np.arange(USERS)
    _score(ranker, viewers, pool, catalog)  # for a clear message, if the shape is wrong
    return retrieve(ranker, viewers, pool, shown, _K, catalog, Streams(0, 7)).items


def _watches(ranker: Ranker | None) -> int:
    """In a short run, with this ranker or else a random one."""
    world = small_world(steps=20, leave_from_step=21)
    setup = Setup(world, 0)
    agents = Agents(
        ranker=build("ranker", "random", {}, setup) if ranker is None else ranker,
        **{role: build(role, name, {}, setup) for role, name in _OTHERS.items()},
    )
    steps = Simulation(world, dict.fromkeys(world.creator_ids, Profile("", "")), agents, 0)
    return sum(int(np.equal(step.impressions.actions, Action.WATCH).sum()) for step in steps)


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return _is_plain(list(value.items()))
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    if isinstance(value, np.ndarray):
        return not value.dtype.hasobject
    return value is None or isinstance(value, int | float | str | np.generic)
