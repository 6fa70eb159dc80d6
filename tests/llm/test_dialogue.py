import pytest

from pipeline.agents.language import Blank
from pipeline.errors import InputError
from pipeline.llm.client import open_model
from pipeline.llm.embedded import backend
from pipeline.llm.embedded.dialogue import is_finished, tidy
from pipeline.llm.settings import LlmSettings
from tests.llm.asking import form

TITLE = Blank("title", max_words=4, lead='"')
SENTENCE = Blank("about", max_words=6, lead="They")


@pytest.mark.parametrize(
    ("blank", "written", "value"),
    [
        (TITLE, '"Wait! Is it over?" is my', "Wait! Is it over?"),
        (TITLE, '"One two three four five six', "One two three four five"),
        (SENTENCE, "They play chess. Then", "They play chess."),
        (SENTENCE, "They rate cats vs. dogs 2.5 stars.", "They rate cats vs. dogs 2.5 stars."),
        (SENTENCE, "They sing\nAlso", "They sing"),
        (
            SENTENCE,
            "They bake bread every morning, and sell it at",
            "They bake bread every morning.",
        ),
        (SENTENCE, "They\n", ""),
        (SENTENCE, 'They call it "fun. And', 'They call it "fun."'),
        (Blank("tags", lead="Keywords:"), "Keywords: jazz, piano\n", "jazz, piano"),
    ],
)
def test_writing_stops_at_the_end_of_a_value(blank, written, value):
    assert is_finished(blank, written)
    assert tidy(blank, written) == value


def test_writing_goes_on_until_then():
    assert not is_finished(TITLE, '"Wait! Is it')
    assert not is_finished(SENTENCE, "They rate cats vs.")


def test_a_missing_extra_says_how_to_install_it(store, monkeypatch):
    monkeypatch.setattr(backend, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="Install the extra 'local': make install"):
        open_model(LlmSettings(), store, invocation="first").fill([form()])


def test_a_word_that_the_token_limit_may_have_split_is_dropped():
    assert tidy(TITLE, '"Baking sourd', is_cut=True) == "Baking"
