import tomllib

import pytest
from pydantic import ValidationError

from pipeline.settings.model import Settings

PARENT = """
[scenarios.a]
creator = "history"
viewer_options = { drift = 0.1 }
ranker = "mf"
reranker = "mmr"
reranker_options = { strength = 0.5 }
steps = 30
[scenarios.b]
"""
FORK = PARENT + 'fork_from = "a"\nfork_at = 12\n'


def scenarios(text):
    return Settings.model_validate(tomllib.loads(text)).scenarios


def test_a_fork_takes_its_parents_keys_and_is_compared_with_it():
    text = '[scenarios.first]\ncreator = "random"' + FORK
    fork = scenarios(text + 'reranker = "swap"\nviewer_options.patience = 3')["b"]
    assert (fork.creator, fork.simulation.steps, fork.compare_with) == ("history", 30, "a")
    assert (fork.viewer_options["drift"], fork.viewer_options["patience"]) == (0.1, 3)
    assert "strength" not in fork.reranker_options


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            PARENT + 'fork_from = "aa"\nfork_at = 3',
            "'aa' is not a scenario above this one; did you mean 'a'",
        ),
        (PARENT + 'fork_from = "a"', "needs both fork_from and fork_at"),
        (PARENT + 'fork_from = "a"\nfork_at = 31', "fork_at = 31 is after the last step, 30"),
        (FORK + "click_rate = 0.5", "cannot change simulation.click_rate"),
        (FORK + 'creator = "random"', "cannot change creator"),
        (FORK + "seeds = 9", "its parent has only 8"),
        (FORK + '[scenarios.c]\nfork_from = "b"\nfork_at = 12', "give a later step"),
        (FORK.replace('"mf"', '["mf", "pop"]'), "'a' is a sweep"),
        (PARENT + 'study = "conformity"', 'needs viewer = "recagent"'),
        (PARENT + 'study = "cocon"', "did you mean 'cocoon'"),
        (PARENT + "study_options.told = 1", "no study to take them"),
        (PARENT + 'creator = "history"\nexpert_notes = true', "expert_notes needs"),
    ],
)
def test_a_wrong_fork_or_study_is_refused_in_plain_words(text, words):
    with pytest.raises(ValidationError, match=words):
        scenarios(text)
