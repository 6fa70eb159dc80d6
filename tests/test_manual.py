import pytest
from pydantic import Field

from docs import generate
from pipeline.core.options import Options


def test_the_reference_pages_are_up_to_date():
    stale = [path.name for path, text in generate.pages().items() if path.read_text() != text]
    assert not stale, f"Run `{generate.COMMAND}`, and commit {stale}."


def test_a_setting_with_no_description_is_refused(monkeypatch):
    class Settings(Options):
        size: int = Field(default=1)

    monkeypatch.setattr(generate, "Settings", Settings)
    with pytest.raises(ValueError, match=f"'size'.*{generate.COMMAND}"):
        generate.pages()
