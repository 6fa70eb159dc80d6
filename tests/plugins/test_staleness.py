"""Whatever a plug-in reads, a change to it has its runs made again, and nothing else does."""

import os
import py_compile
import shutil
import sys
from dataclasses import replace

import pytest

from pipeline.api import compare, simulate
from pipeline.errors import InputError
from pipeline.simulation.runs.plugin_files import files_read
from pipeline.simulation.runs.plugins import load_plugin
from pipeline.simulation.runs.revisions import current_revisions, outdate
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
            (empty.path / name).parent.mkdir(parents=True, exist_ok=True)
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
        ("class A: depends_on = ['w.csv']", "", "w.csv"),
        ("class A: depends_on = ['../site']", "", "../site/far.py"),
        (LAZY.format("helper"), "", "helper.py"),
        (LAZY.format("kit.near"), "", "kit/near.py"),
        (f"import src.kit.deep\n{PLAIN}", "", "src/kit/deep.py"),
        ("import importlib\nclass A: f = lambda: importlib.import_module('late')", "", "late.py"),
    ],
)
def test_a_change_to_a_file_that_it_reads_gives_a_new_revision(lab, source, options, file):
    path = lab(source, options, **{file: "SIZE = 1", "notes.txt": ""})
    first = revisions(path)
    (path / "notes.txt").write_text("SIZE = 2")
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
    listed = f"\nA.depends_on = [{helper!r}]" if "site" in helper else ""
    path = lab(source.format(module) + listed, **{helper: "SIZE = 1"})
    py_compile.compile(str(path / helper))
    assert load_plugin("mine:A", path).factory().size() == 1
    then = (path / helper).stat()
    (path / helper).write_text("SIZE = 2")
    os.utime(path / helper, ns=(then.st_atime_ns, then.st_mtime_ns))
    assert load_plugin("mine:A", path).factory().size() == 2
    for name in {module, module.partition(".")[0]}:
        del sys.modules[name]


def test_no_other_file_counts_whatever_its_options_hold(lab):
    odd = f"a = '/', b = '', c = '..', d = 'work', e = '{'x' * 5000}', f = \"\\u0000\", g = '~no'"
    others = ["w.csv", "work/a.py", "venv/lib/a.py", ".hidden/a.py", "my notes.py"]
    path = lab(f"import numpy\n{PLAIN}\nA.file = 'w.csv'", odd, **dict.fromkeys(others, "1"))
    project = Project.open(path)
    assert files_read(project, project.settings.scenarios["a"]) == {path / "mine.py"}


def test_a_folder_that_moves_keeps_its_revisions(lab, tmp_path):
    path = lab(PLAIN, "weights = 'w.csv'", **{"w.csv": "1"})
    assert revisions(shutil.copytree(path, tmp_path / "moved")) == revisions(path)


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


@pytest.mark.slow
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
