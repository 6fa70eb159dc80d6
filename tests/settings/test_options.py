import pytest

from pipeline.settings.options import suggest

KEYS = ["steps", "seeds", "click_rate", "median_rate", "creator_retention", "dimensions"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("stpes", "steps"),
        ("Click-Rate", "click_rate"),
        ("retention", "creator_retention"),
        ("dims", "dimensions"),
    ],
)
def test_a_near_key_is_proposed(typed, meant):
    assert suggest(typed, KEYS) == f"did you mean '{meant}'?"


@pytest.mark.parametrize("typed", ["learning_rate", "colour", "days", "temperature", ""])
def test_an_unrelated_key_is_not(typed):
    assert suggest(typed, KEYS) == f"the choices are {', '.join(KEYS)}."
