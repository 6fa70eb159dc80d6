import re
import tomllib

import pytest
from pydantic import Field

from docs import generate
from pipeline.settings.model import Settings
from pipeline.settings.options import Options

ROOT = generate.DOCS.parent
PAGES = [ROOT / "README.md", *sorted(generate.DOCS.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_links_and_anchors_resolve(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not resolves(link, page)] == []


@each_page
def test_toml_examples_load_as_settings(page):
    for example in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL):
        Settings.model_validate(tomllib.loads(example))


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []


def test_pages_that_the_code_names_exist():
    named = {
        link
        for pattern in ("pipeline/**/*.py", "pipeline/**/*.toml", "pipeline/**/*.jinja")
        for path in ROOT.glob(pattern)
        for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", path.read_text())
    }
    assert named
    assert [link for link in named if not resolves(link, PAGES[0])] == []


def test_the_reference_pages_are_up_to_date():
    stale = [path.name for path, text in generate.pages().items() if path.read_text() != text]
    assert not stale, f"Run `{generate.COMMAND}`, and commit {stale}."


def test_a_setting_with_no_description_is_refused(monkeypatch):
    class Undescribed(Options):
        size: int = Field(default=1)

    monkeypatch.setattr(generate, "Settings", Undescribed)
    with pytest.raises(ValueError, match=f"'size'.*{generate.COMMAND}"):
        generate.pages()
