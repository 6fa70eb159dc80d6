import numpy as np
import pytest

from pipeline.conformance.rankers import RankerSuite
from pipeline.simulation.engine.state import declares_state
from pipeline.simulation.rankers.registry import RANKERS

BRIEF = {"first_epochs": 2}  # tests/simulation/test_rankers.py trains at the default


class TestRandom(RankerSuite):
    component = "random"
    learns = False


class TestPop(RankerSuite):
    component = "pop"


class TestMf(RankerSuite):
    component = "mf"


class TestMfWithAColdStart(RankerSuite):
    component = "mf"
    options = {"cold_start": True, "exploration": 0.0}  # noqa: RUF012


class TestContent(RankerSuite):
    component = "content"


class TestMfForWatchTime(RankerSuite):
    component = "mf"
    options = {"objective": "watch_time"}  # noqa: RUF012


class TestContentForWatchTime(TestContent):
    options = {"objective": "watch_time"}  # noqa: RUF012


class TestOracle(RankerSuite):
    component = "oracle"
    learns = False


class TestBpr(RankerSuite):
    component = "bpr"


class TestDin(RankerSuite):
    component = "din"
    options = BRIEF


class TestDcn(RankerSuite):
    component = "dcn"
    options = BRIEF


def test_every_built_in_ranker_is_tested_and_can_be_checkpointed():
    suites = {s.component: s for s in RankerSuite.__subclasses__() if s.__module__ == __name__}
    names = RANKERS.keys() - {"logged"}  # it needs a log; see tests/past_tests/test_logged.py
    assert names <= suites.keys()
    assert all(declares_state(suites[name]().build()) for name in names)


class Sound:
    """Counts each viewer's clicks by genre."""

    carries = ("tastes",)

    def __init__(self, platform):
        self.history = platform.history
        self.tastes = np.zeros((self.history.viewer_count, len(platform.genres)))

    def fit(self, feedback, catalog, luck):
        np.add.at(self.tastes, (self.history.viewers, catalog.genres[self.history.items]), 1)
        np.add.at(self.tastes, (feedback.viewers, catalog.genres[feedback.items]), feedback.watched)

    def score(self, viewers, items, catalog, luck):
        return self.tastes[np.ix_(viewers, catalog.genres[items])]


class TestAUsersClass(RankerSuite):
    component = Sound


def scoring(change):
    class Broken(Sound):
        def score(self, viewers, items, catalog, luck):
            return change(super().score(viewers, items, catalog, luck), items, luck)

    return Broken


class NanForNewItems(Sound):
    def fit(self, feedback, catalog, luck):
        self.known = len(catalog)

    def score(self, viewers, items, catalog, luck):
        return np.where(items < self.known, super().score(viewers, items, catalog, luck), np.nan)


class DividesByWatches(Sound):
    def fit(self, feedback, catalog, luck):
        with np.errstate(invalid="ignore"):
            self.tastes /= feedback.watched.sum()


class SortsFeedback(Sound):
    def fit(self, feedback, catalog, luck):
        feedback.items.sort()


class SortsGenres(Sound):
    def fit(self, feedback, catalog, luck):
        catalog.genres.sort()


class CarriesNothing(Sound):
    carries = ()


class CarriesAnObject(Sound):
    carries = ("tastes", "history")


class ForgetsItsCount(Sound):
    fits = 0

    def fit(self, feedback, catalog, luck):
        self.fits += 1
        self.tastes += self.fits


@pytest.mark.parametrize(
    ("broken", "test", "message"),
    [
        (scoring(lambda s, *_: s.T), "finite_matrix", "not viewers by items"),
        (scoring(lambda s, *_: s.tolist()), "finite_matrix", "gave a list"),
        (scoring(lambda s, *_: s[:, :-1]), "distinct_items", "not viewers by items"),
        (scoring(lambda s, *_: s.squeeze()), "shorter_than_a_slate", "not viewers by items"),
        (NanForNewItems, "newer_than", "not finite"),
        (DividesByWatches, "may_be_empty", "not finite"),
        (scoring(lambda s, *_: s + np.random.default_rng().random()), "same_seed", "from `luck`"),
        (SortsFeedback, "unchanged", "changed feedback.items"),
        (SortsGenres, "unchanged", "changed catalog.genres"),
        (scoring(lambda s, items, _: items.sort() or s), "unchanged", "changed items"),
        (CarriesNothing, "carries", "differently at once"),
        (ForgetsItsCount, "carries", "differently after the next fit"),
        (CarriesAnObject, "carries", "names history"),
        (scoring(lambda s, *_: -s), "watch_more", "higher score"),
        (scoring(lambda s, _, luck: -luck.random(s.shape)), "watch_more", "learns = False"),
    ],
)
def test_the_suite_fails_a_broken_ranker_and_says_why(broken, test, message):
    suite = RankerSuite()
    suite.component = broken
    [name] = [name for name in dir(suite) if name.startswith("test_") and test in name]
    with pytest.raises(AssertionError, match=message):
        getattr(suite, name)()
