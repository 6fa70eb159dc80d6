import re
import shlex
import tomllib

import duckdb
import pytest
import typer
from pydantic import Field

from docs import generate, tutorial
from pipeline.cli.app import app
from pipeline.orchestration.graph import stopping_points
from pipeline.settings.files import PRESETS
from pipeline.settings.model import Settings
from pipeline.settings.options import Options
from pipeline.storage.tables import tables

ROOT = generate.DOCS.parent
PAGES = [ROOT / "README.md", *sorted(generate.DOCS.glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands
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


def commands_in(text):
    """The arguments of each `creatorsim` command, in a block or in running text."""
    in_blocks = re.findall(
        r"(?:^|^\$ |&& )creatorsim (.*?)(?= &&| <|$)", blocks(text), re.MULTILINE
    )
    inline = re.findall(r"`creatorsim ([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
    return [shlex.split(line, comments=True) for line in in_blocks + inline]


def blocks(text):
    return "".join(re.findall(r"```(?:sh|console)\n(.*?)```", text, re.DOTALL))


def check_command(arguments, warehouse):
    """Capitals stand for any value, and running text may leave a value out."""
    name, *rest = arguments
    assert name in COMMANDS
    options = {flag: each for each in COMMANDS[name].params for flag in each.opts}
    values = {"--preset": PRESETS, "--until": stopping_points(Settings())}
    words, plain = iter(rest), []
    for word in words:
        if not word.startswith("--") or name == "dbt":  # dbt's flags are its own
            plain.append(word)
            continue
        assert word in options
        value = None if options[word].is_flag else next(words, None)
        if value and not value.isupper():
            assert value in values.get(word, [value])
            assert not value.startswith("docs/") or (ROOT / value).exists()
    if name == "sql" and plain and plain[0] not in ("-", "QUERY"):
        warehouse.execute(plain[0])


@pytest.fixture(scope="module")
def empty_warehouse():
    with duckdb.connect() as connection:
        for table in tables().values():
            columns = ", ".join(f'"{each.name}" {each.data_type}' for each in table.columns)
            connection.execute(f"create schema if not exists {table.name.partition('.')[0]}")
            connection.execute(f"create table {table.name} ({columns})")
        yield connection


@each_page
def test_commands_have_real_options_and_their_queries_bind(page, empty_warehouse):
    for arguments in commands_in(page.read_text()):
        check_command(arguments, empty_warehouse)


@pytest.mark.parametrize(
    "command",
    [
        "simulate",
        "run --quick",
        "run --until simulate",
        "init --preset absent --data study",
        "run --config docs/studies/absent.toml",
        'sql --data study "select absent from eval.decision"  # a remark',
    ],
)
def test_a_command_that_has_drifted_is_caught(command, empty_warehouse):
    [arguments] = commands_in(f"```sh\ncreatorsim {command}\n```")
    with pytest.raises((AssertionError, duckdb.BinderException)):
        check_command(arguments, empty_warehouse)


@each_page
def test_tables_and_columns_in_running_text_exist(page, empty_warehouse):
    schemas = "|".join({name.partition(".")[0] for name in tables()} - {"llm", "individuals"})
    for table, column in re.findall(rf"`((?:{schemas})\.\w+)(?:\.(\w+))?`", prose(page)):
        empty_warehouse.execute(f"select {column or '*'} from {table}")


def test_the_sensitivity_preset_sweeps_what_the_manual_says():
    [scenario] = tomllib.loads(PRESETS["sensitivity"].read_text())["scenarios"].values()
    swept = {key for key, value in scenario.items() if isinstance(value, list)} - {"reranker"}
    row = re.search(r"^\| `sensitivity` (.*)", prose(generate.DOCS / "compare.md"), re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", row[1])) == swept


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(tmp_path):
    def words(page):
        """Another processor may give other figures, and so other widths."""
        return re.sub(r"-?\d[\d.e-]*|─", " ", page).split()

    fresh = tutorial.followed(tmp_path)
    assert words(fresh) == words(tutorial.PAGE.read_text()), "Run `python -m docs.tutorial`."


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
