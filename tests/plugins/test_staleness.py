"""Whatever a plug-in reads, a change to it has its runs made again, and nothing else does."""

import os
import py_compile
import shutil
import sys
import time
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.api import compare, simulate
from pipeline.errors import InputError
from pipeline.simulation.runs.plugin_files import noting_outputs
from pipeline.simulation.runs.plugins import load_plugin
from pipeline.simulation.runs.revisions import current_revisions, outdate
from pipeline.simulation.runs.run_writer import RUN_TABLES
from pipeline.storage.project import Project

PLAIN = "class A: pass"
LAZY = "class A:\n  def size(self):\n    from {} import SIZE\n    return SIZE"


@pytest.fixture
def lab(empty, tmp_path, monkeypatch):
    """Writes a plug-in with its options and files. site/ is on PYTHONPATH."""
    (tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site")

    def write(source, options="", **files):
        empty.configure(
            "[scenarios.other]\ncreator = 'history'\n"
            f"[scenarios.a]\ncreator = 'history'\nranker = 'mine:A'\nranker_options = {{{options}}}"
        )
        for name, text in {"mine.py": source, **files}.items():
            (empty.path / name).parent.mkdir(exist_ok=True)
            (empty.path / name).write_text(text)
        return empty.path

    return write


def revisions(path):
    return current_revisions(Project.open(path))


@pytest.mark.parametrize(
    ("source", "options", "file"),
    [
        (PLAIN, "weights = 'w.csv'", "w.csv"),
        (PLAIN, "model = {parts = [['../site/w.csv']]}", "../site/w.csv"),
        (PLAIN, "folder = 'saved'", "saved/w.bin"),
        (PLAIN, "scorer = 'helper:score'", "helper.py"),
        ("class A: file = 'w.csv'", "", "w.csv"),
        (f"import far\n{PLAIN}", "", "../site/far.py"),
        (LAZY.format("helper"), "", "helper.py"),
        (LAZY.format("kit.far"), "", "../site/kit/far.py"),
        ("import importlib\nclass A: f = lambda: importlib.import_module('late')", "", "late.py"),
    ],
)
def test_a_change_to_a_file_that_it_reads_gives_a_new_revision(lab, source, options, file):
    path = lab(source, options, **{file: "SIZE = 1", "unrelated.py": ""})
    first = revisions(path)
    (path / "unrelated.py").write_text("SIZE = 2")
    (path / file).touch()
    assert revisions(path) == first
    assert list(first) == ["a"]
    (path / file).write_text("SIZE = 2")
    assert revisions(path) != first
    (path / file).write_text("SIZE = 1")
    assert revisions(path) == first


def test_a_helpers_own_helpers_count(lab):
    files = {"kit/__init__.py": "", "kit/a.py": "from . import b", "kit/b.py": ""}
    path = lab(LAZY.format("kit.a"), **files)
    first = revisions(path)
    (path / "kit/b.py").write_text("SIZE = 2")
    assert revisions(path) != first


@pytest.mark.parametrize("helper", ["near.py", "../site/far.py", "space/inner.py"])
@pytest.mark.parametrize("source", [LAZY, "from {} import SIZE\nclass A: size = lambda _: SIZE"])
def test_a_quick_edit_is_what_runs_whatever_bytecode_or_module_is_left(lab, source, helper):
    module = helper.removeprefix("../site/").removesuffix(".py").replace("/", ".")
    path = lab(source.format(module), **{helper: "SIZE = 1"})
    py_compile.compile(str(path / helper))
    assert load_plugin("mine:A", path).factory().size() == 1
    then = (path / helper).stat()
    (path / helper).write_text("SIZE = 2")
    os.utime(path / helper, ns=(then.st_atime_ns, then.st_mtime_ns))
    assert load_plugin("mine:A", path).factory().size() == 2
    for name in {module, module.partition(".")[0]}:
        del sys.modules[name]


def test_a_plug_in_that_reads_nothing_else_has_no_revision(lab):
    odd = f"a = '/', b = '', c = '..', d = 'work', e = '{'x' * 5000}', f = \"\\u0000\", g = '~no'"
    assert revisions(lab(f"import numpy, near\n{PLAIN}", odd, **{"near.py": ""})) == {}


@pytest.mark.parametrize(("age", "expected"), [(60, []), (-60, ["a"])])
def test_a_released_run_stands_unless_its_file_is_newer(lab, age, expected, tmp_path):
    path = lab(PLAIN, "weights = 'w.csv'", **{"w.csv": "1"})
    run = Project.open(path).runs.folder / "old"
    run.mkdir(parents=True)
    (run / "run.json").write_text('{"run_id": "old", "scenario": "a"}')
    for table in RUN_TABLES:
        pq.write_table(pa.table({"step": [1]}), run / f"{table}.parquet")
    os.utime(path / "w.csv", (0, time.time() - age))
    assert list(revisions(path)) == expected
    moved = shutil.copytree(path, tmp_path / "moved", copy_function=shutil.copy)
    assert list(revisions(moved)) == expected
    (moved / "w.csv").write_text("2")
    assert list(revisions(moved)) == ["a"]


@pytest.mark.parametrize("files", [{}, {"calls.log": "from before"}])
def test_a_file_that_it_writes_outdates_nothing(lab, files):
    path = lab(PLAIN, "log = 'calls.log'", **files)
    first, project = revisions(path), Project.open(path)
    with noting_outputs(project), (path / "calls.log").open("a") as log:
        log.write("called")
    assert revisions(path) == revisions(path) == first


def test_ids_hold_through_an_invocation_and_the_next_sees_the_edit(lab):
    path = lab(PLAIN, "weights = 'w.csv'", **{"w.csv": "1"})
    project = Project.open(path)
    first = current_revisions(project)
    (path / "w.csv").write_text("2")
    assert current_revisions(project) == first != current_revisions(replace(project, invocation=""))


def test_force_takes_a_scenario_or_a_sweep_and_refuses_any_other_name(empty):
    empty.configure("[scenarios.one]\n[scenarios.grid]\nranker = ['pop', 'random']")
    project = Project.open(empty.path)
    with pytest.raises(InputError, match="'grit' is not a scenario; did you mean 'grid'"):
        outdate(project, ["one", "grit"])
    outdate(project, ["grid"])
    first = current_revisions(project)
    assert list(first) == list(project.settings.scenarios)[1:]
    outdate(project, ["grid"])
    assert current_revisions(project).items().isdisjoint(first.items())


def test_a_notebook_sees_the_edit_of_a_helper_that_only_an_option_names(copy):
    (copy.path / "by_option.py").write_text(
        "from importlib import import_module\n"
        "class A:\n"
        "  def __init__(self, platform, helper): self.sign = import_module(helper).SIGN\n"
        "  def fit(self, *_): pass\n"
        "  def score(self, viewers, items, *_): return self.sign * items + 0.0 * viewers[:, None]"
    )
    own = {"ranker": "by_option:A", "ranker_options": {"helper": "signs"}, "seeds": 1}
    scores = []
    for sign in (1, -1):
        (copy.path / "signs.py").write_text(f"SIGN = {sign}")
        results = compare(copy.path, scenarios={"own": own | {"creator": "history"}})
        scores.append(results.table("offline").query("scenario == 'own'")["value"].tolist())
    assert scores[0] != scores[1]
    watches = []
    for sign in ("1.0", "-1.0"):
        (copy.path / "signs.py").write_text(f"SIGN = {sign}")
        alone = simulate(
            copy.path,
            creator="history",
            ranker="by_option:A",
            ranker_options={"helper": "signs"},
            steps=6,
            warmup_steps=2,
            viewers=60,
        )
        watches.append(alone.table("steps")["watches"].tolist())
    assert watches[0] != watches[1]
