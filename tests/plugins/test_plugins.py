"""Users' own components, as docs/components.md shows them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from pipeline.api import simulate
from pipeline.errors import InputError, RunError
from pipeline.simulation.runs.plugins import load_plugin
from tests.projects import with_model

ROOT = Path(__file__).parents[2]


def blocks(language):
    text = (ROOT / "docs" / "components.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def write_examples(folder):
    for block in blocks("python"):
        if block.startswith("# "):  # its file's name
            (folder / block.split()[1]).write_text(block)


def test_the_examples_are_short_and_pass_the_suites(tmp_path):
    write_examples(tmp_path)
    assert len((tmp_path / "my_rankers.py").read_text().splitlines()) < 30
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "test_mine.py"],
        cwd=tmp_path,
        env=os.environ
        | {
            "OPENBLAS_NUM_THREADS": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_ADDOPTS": "",
        },
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 25


@pytest.mark.slow
def test_the_examples_run_and_a_broken_one_leaves_a_named_hole(copy, model):
    write_examples(copy.path)
    (copy.path / "bad.py").write_text(
        "from my_rankers import GenreFan\n"
        "class Flat(GenreFan):\n"
        "    def score(self, viewers, items, catalog, luck):\n"
        "        return items\n"
    )
    copy.configure(
        with_model(model.url)
        + blocks("toml")[0]
        + """
        [scenarios.als]
        creator = "my_agents:RepeatTheHit"
        ranker = "my_als:CreatorAls"
        reranker = "my_agents:OnePerCreator"
        [scenarios.indifferent]
        creator = "history"
        viewer = "my_agents:Indifferent"
        [scenarios.broken]
        creator = "history"
        ranker = "bad:Flat"
        [execution]
        workers = 1
        """
    )
    outcome = copy.cli("run")
    assert outcome.code == 1
    for text in (outcome.err, copy.report):
        assert "bad:Flat.score must return numbers of shape" in text
    assert copy.rows("select distinct scenario from sim.runs where status <> 'finished'") == [
        ("broken",)
    ]
    rates = dict(copy.rows("select scenario, mean from eval.summary where metric = 'click_rate'"))
    assert rates["indifferent"] == pytest.approx(0.2, abs=0.03)
    assert min(rates["mine"], rates["als"]) > 0.2
    assert ("my_agents:RepeatTheHit",) in copy.rows("select distinct decided_by from sim.decisions")
    assert {"mine", "als"} <= {row[0] for row in copy.rows("select scenario from eval.offline")}


def test_an_edit_to_the_module_a_neighbour_or_a_listed_file_changes_the_fingerprint(tmp_path):
    (tmp_path / "parts").mkdir()
    files = {
        "signal.py": "from parts.size import SIZE\nclass A:\n  size = SIZE\n  depends_on = ['w']\n",
        "parts/size.py": "SIZE = 1\n",
        "w": "",
        "unrelated.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    seen = [load_plugin("signal:A", tmp_path).fingerprint]
    for name, text in files.items():
        (tmp_path / name).write_text(text + "SIZE = 2\n")
        seen.append(load_plugin("signal:A", tmp_path).fingerprint)
    assert len(set(seen)) == 4
    assert seen[-1] == seen[-2]
    assert load_plugin("signal:A", tmp_path).factory.size == 2


def test_an_installed_package_counts_whole(tmp_path, monkeypatch):
    package = tmp_path / "site" / "acme_rankers"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("from acme_rankers.inner import A")
    (package / "inner.py").write_text("class A: pass")
    monkeypatch.syspath_prepend(package.parent)
    first = load_plugin("acme_rankers:A", tmp_path).fingerprint
    (package / "inner.py").write_text("class A: size = 2")
    assert load_plugin("acme_rankers:A", tmp_path).fingerprint != first


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "no attribute 'A'"),
        ("A = 1", "A is not a class"),
        ("class A(", "mine.py, line 1"),
        ("class A: depends_on = ['gone.csv']", "gone.csv"),
    ],
)
def test_a_class_that_cannot_be_loaded_is_refused_before_any_work(empty, source, cause):
    empty.configure("[scenarios.a]\ncreator = 'history'\nranker = 'mine:A'")
    (empty.path / "mine.py").write_text(source)
    outcome = empty.cli("run")
    assert outcome.code == 2
    assert "Cannot load 'mine:A'" in outcome.err
    assert cause in outcome.err
    assert "clean:" not in outcome.err


def test_a_notebooks_run_equals_the_pipelines(copy, published, model):
    (copy.path / "prompts" / "profiles").mkdir(parents=True)
    (copy.path / "prompts" / "profiles" / "system.txt").write_text("This would be paid for.")
    with duckdb.connect(copy.warehouse, read_only=True):  # as a notebook may well hold it
        run = simulate(copy.path, creator="history", seed=1)  # the rest is from the settings
    assert model.requests == []
    ours = "where scenario = 'mf' and seed = 1"
    assert run.metrics == dict(published.rows(f"select metric, value from eval.long_term {ours}"))
    shown = published.rows(
        f"select item_id from sim.impressions join sim.runs using (run_id) {ours}"
    )
    assert sorted(run.table("impressions").item_id) == sorted(item for (item,) in shown)


def test_the_notebook_api_needs_no_dagster():
    code = "import sys, pipeline.api; sys.exit('dagster' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"stepz": 3}, InputError, "did you mean 'steps'"),
        ({"steps": 0}, InputError, "steps: .* greater than or equal to 1"),
        ({"ranker": ["mf", "pop"]}, InputError, "a list is a sweep"),
        ({"ranker": dict}, RunError, "in_notebook:dict.__init__ raised"),
        ({"data": "nowhere"}, InputError, "no data folder"),
    ],
)
def test_the_notebook_api_names_a_mistake(copy, settings, error, message):
    with pytest.raises(error, match=message):
        simulate(**{"data": copy.path, **settings})
