"""Keys and passwords in a plug-in's options."""

import json

import pytest

from pipeline import credentials
from pipeline.credentials import concealed
from pipeline.errors import RunError
from pipeline.report.provenance import Provenance
from pipeline.settings.model import Settings
from pipeline.settings.scenario import as_text
from tests.cli.traces import files_holding
from tests.projects import with_model

KEY, PASSWORD = "made-up-key-0123", "made%2Dup/pass@word"


@pytest.fixture(autouse=True)
def _nothing_remembered(monkeypatch):
    monkeypatch.setattr(credentials, "_met", set())


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        *((name, KEY, "*") for name in ("key", "apiKey", "API_TOKEN", "db_password", "secret_2")),
        ("password", 12345678, "*"),
        ("url", f"https://me:{PASSWORD}@host:1/a?b=c", "https://me:*@host:1/a?b=c"),
        ("url", "redis://:pw@host", "redis://:*@host"),
        ("url", f"https://{KEY}@host", "https://*@host"),
        ("url", f"http://host/?k=5&api-key={KEY}&n=2", "http://host/?k=5&api-key=*&n=2"),
        ("dsn", "host=db password='a b' user=me", "host=db password=* user=me"),
        ("headers", {"X-Api-Key": KEY, "Accept": "a"}, {"X-Api-Key": "*", "Accept": "a"}),
        ("headers", [f"Authorization: Bearer {KEY}"], ["Authorization: *"]),
        ("command", ["score", "--token", KEY], ["score", "--token", "*"]),
        ("command", f"score --token {KEY} --fast", "score --token * --fast"),
        ("auth", ["me", "pw"], ["*", "*"]),
        ("account", "sk-" + "made-up-" * 3, "*"),
    ],
)
def test_a_secret_is_masked_and_the_rest_of_its_value_stays(name, value, shown):
    assert json.dumps(concealed(name, value)).replace("[redacted]", "*") == json.dumps(shown)


def test_ordinary_options_are_shown_as_they_are():
    options = {
        "sort_key": "views",
        "max_tokens": 1_000_000,
        "api_key_env": "MY_KEY",
        "use_auth": True,
        "keywords": ["cats", "dogs"],
        "url": "http://localhost:8080/score?by=a@b",
        "prompt": "The key idea is a token gesture.",
    }
    assert concealed("ranker_options", options) == options


def test_a_swept_key_is_in_no_name_setting_or_error_and_each_value_decides_its_runs():
    options = {"api_key": [KEY, "another-key"], "url": f"http://me:{PASSWORD}@host"}
    table = {"ranker": "mine:Ranker", "ranker_options": options}
    settings = Settings.model_validate({"scenarios": {"mine": table}})
    assert list(settings.scenarios) == ["mine+api_key=hidden-1", "mine+api_key=hidden-2"]
    first, second = (each.deciding_settings() for each in settings.scenarios.values())
    assert first != second
    error = RunError(f"It raised ValueError('{KEY} is wrong, and so is made-up/pass@word').")
    assert "made" not in f"{as_text(first)} {Provenance.of(settings, is_demo=False)} {error}"


PLUGIN = """
import numpy as np

class Ranker:
    def __init__(self, platform, url, api_key, fails=False):
        assert api_key.startswith("made") and "word@host" in url
        if fails:
            raise ConnectionError(f"{url} refused {api_key}")

    def fit(self, feedback, catalog, rng):
        pass

    def score(self, viewers, items, catalog, rng):
        return np.zeros((len(viewers), len(items)))
"""


@pytest.mark.slow
def test_no_file_table_or_log_holds_a_key_even_when_the_plugin_quotes_it(copy, model):
    def scenario(key, fails):
        options = f'url = "http://me:{PASSWORD}@host", api_key = ["{key}"], fails = {fails}'
        own = "[scenarios.mine]\nranker = 'mine:Ranker'\ncreator = 'history'\nseeds = 1\n"
        return f"{with_model(model.url)}{own}ranker_options = {{ {options} }}\n"

    (copy.path / "mine.py").write_text(PLUGIN)
    said = copy.configure(scenario(KEY, "[false, true]")).cli("run")
    assert "refused [redacted]" in said.err
    assert copy.rows("from sim.run_settings where value = 'http://me:[redacted]@host'")
    assert KEY not in str(said) and "pass@word" not in str(said)
    assert files_holding(copy, [KEY, "pass@word", "pass_word"]) == {"creatorsim.toml"}
    current = "select run_id from sim.runs where is_current and scenario like 'mine%false'"
    before = copy.value(current)
    copy.configure(scenario(f"{KEY}4", "[false]")).run("--until", "simulate")
    assert copy.value(current) != before
