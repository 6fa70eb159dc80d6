import tomllib

import pytest
from pydantic import ValidationError

from pipeline.errors import InputError
from pipeline.evaluation.catalogue import built_in_metrics
from pipeline.past_tests.track_record import require_known_metrics
from pipeline.settings.model import Settings

SCENARIOS = """
[scenarios.today]
ranker = "pop"
slate_size = 7
[scenarios.new]
ranker = "mf"
"""
WATCHES = "user_welfare = { change = 0.012, low = 0.004, high = 0.02 }\n"
BOOST = 'side = "creators"\nreward_change = 2.66\n'


def settings(test, more=""):
    return Settings.model_validate(tomllib.loads(f"{SCENARIOS}{more}\n[past_tests.ours]\n{test}"))


def test_a_scenario_from_a_test_is_its_baseline_in_all_else():
    scenarios = settings(WATCHES, '[scenarios.as_tested]\nfrom_test = "ours"').scenarios
    ours, theirs = (scenarios[name].deciding_settings() for name in ("as_tested", "today"))
    assert ours == theirs | {"from_test": "ours"}
    assert scenarios["as_tested"].compare_with == "today"


def test_a_percentage_may_be_written_as_text():
    test = settings('click_rate = { change = "120%", low = "-3.5 %", high = "+200%" }').past_tests
    assert vars(test["ours"].results["click_rate"]) == {"change": 1.2, "low": -0.035, "high": 2}


@pytest.mark.parametrize(
    ("test", "more", "message"),
    [
        ("click_rate = { change = 1.2, low = 0.4, high = 2.0 }", "", r"for 1.2%, write 0.012"),
        ("click_rate = { change = -3, low = -4, high = -2 }", "", r"for -3%, write -0.03"),
        ("click_rate = { change = 0.1, low = 0.2, high = 0.3 }", "", "does not hold the change"),
        ("click_rate = { change = 0.1, low = 0.2, high = 0.0 }", "", "does not hold the change"),
        ("click_rate = 0.012", "", "write click_rate = { change"),
        (f"{WATCHES}day = 14", "", "did you mean 'days'"),
        ("days = 14", "", "it has no result"),
        (f'{WATCHES}scenario = "newer"', "", "'newer' is not a scenario; did you mean 'new'"),
        (f'{WATCHES}scenario = "today"', "", "'today' has no baseline"),
        (f'{WATCHES}scenario = "new"\ndays = 400', "", "took 400 days"),
        (f"{WATCHES}reward_change = 1.0", "", 'reward_change needs side = "creators"'),
        (f'{WATCHES}side = "creators"', "", "needs reward_change"),
        (BOOST + WATCHES, "", "'user_welfare' is no metric of a test of creators"),
        (WATCHES, '[scenarios.a]\nfrom_test = "our"', "'our' is not in .past_tests.; did you"),
        (WATCHES, '[scenarios.a]\nfrom_test = "ours"\nranker = "mf"', "takes only from_test"),
        (WATCHES, '[scenarios.a]\nfrom_test = "ours"\ncompare_with = false', "needs the test's"),
        (
            BOOST + WATCHES.replace("user_welfare", "uploads"),
            '[scenarios.a]\nfrom_test = "ours"',
            "is no candidate",
        ),
        (WATCHES, '[scenarios.a]\nranker = "logged"\nworld = "paper"', "needs world"),
    ],
)
def test_a_test_that_cannot_be_meant_is_refused_by_name(test, more, message):
    with pytest.raises(ValidationError, match=message):
        settings(test, more)


def test_an_unknown_metric_is_refused_by_name():
    given = settings(WATCHES.replace("user_welfare", "watches"))
    with pytest.raises(InputError, match=r"past_tests.ours.: 'watches' .* 'user_welfare'"):
        require_known_metrics(given, built_in_metrics())
