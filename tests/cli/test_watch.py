"""`run --watch`, with a script that acts each time that it would wait."""

import os
import threading
import time
from itertools import count

import pytest

from pipeline.cli import watch
from pipeline.orchestration import inputs
from pipeline.simulation.runs import processes
from tests.projects import NO_MODEL

RANKER = """
from importlib import import_module
from helpers.signs import SIGN

class Mine:
    depends_on = ["weights.txt"]

    def __init__(self, platform, table, late):
        self.sign = SIGN * import_module(late).SIGN

    def fit(self, feedback, catalog, rng):
        pass

    def score(self, viewers, items, catalog, rng):
        return self.sign * items[None, :].repeat(len(viewers), axis=0).astype(float)
"""
MINE = """
[scenarios.mine]
creator = "history"
ranker = "mine:Mine"
ranker_options = { table = "table.txt", late = "late" }
seeds = 1
compare_with = false
"""
RESULTS = (
    "select mean from eval.step_metrics where scenario = 'mine' and metric = 'watches' order by step",
    "from eval.offline where scenario = 'mine' order by all",
)


class Stopped(BaseException):
    pass


def write(folder, name, text):
    (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
    (folder.path / name).write_text(text)


def add_plugin(folder):
    files = {"mine.py": RANKER, "helpers/signs.py": "SIGN = 1", "weights.txt": "1"}
    for name, text in (files | {"table.txt": "1", "late.py": "SIGN = 1"}).items():
        write(folder, name, text)
    return folder


def at_rest():
    for _ in range(4):
        yield


@pytest.fixture
def follow(monkeypatch):
    def follow(folder, script):
        def sleep(_):
            if next(script, "ended") == "ended":
                raise Stopped

        monkeypatch.setattr(watch, "sleep", sleep)
        monkeypatch.setattr(inputs, "watch", lambda *_, **__: map(sleep, count()))
        with pytest.raises(Stopped):
            watch.keep_running(folder.path, None, None)

    yield follow
    for pool in processes._spare:
        pool.shutdown(kill_workers=True)
    processes._spare.clear()


@pytest.fixture
def runs(monkeypatch):
    """Stands in for the pipeline. `meanwhile` happens during each run."""

    class Runs:
        made, meanwhile = 0, staticmethod(lambda: None)

    def run_once(*_):
        Runs.made += 1
        Runs.meanwhile()

    monkeypatch.setattr(watch, "run_once", run_once)
    monkeypatch.setattr(watch, "prepare_workers", lambda _: None)
    return Runs


@pytest.fixture
def folder(empty):
    return add_plugin(empty.configure(NO_MODEL + MINE))


@pytest.mark.slow
def test_it_outlives_a_typo_and_publishes_each_edit_of_a_plugin(copy, follow, capsys):
    settings = (copy.path / "creatorsim.toml").read_text()
    settings = settings.replace("[llm]", "[llm]\nmax_calls = 100") + MINE
    add_plugin(copy).configure(settings + "stpes = 3")

    def script():
        assert "stpes" in capsys.readouterr().err
        copy.configure(settings)
        yield from at_rest()
        newest_first = list(map(copy.rows, RESULTS))
        [spare] = processes._spare
        write(copy, "late.py", "SIGN = -1")
        yield from at_rest()
        for query, before in zip(RESULTS, newest_first, strict=True):
            assert copy.rows(query) != before
        assert spare not in processes._spare
        assert capsys.readouterr().out.count("Read the report") == 2

    follow(copy, script())
    assert "publish: up to date" in copy.run().err


def test_a_typo_in_the_settings_is_named_and_its_mending_starts_a_run(folder, follow, runs, capsys):
    folder.configure(NO_MODEL + MINE + "stpes = 3")

    def script():
        assert "stpes" in capsys.readouterr().err and runs.made == 0
        folder.configure(NO_MODEL + MINE)
        yield from at_rest()

    follow(folder, script())
    assert runs.made == 1


def test_each_input_starts_one_run_and_nothing_else_does(folder, follow, runs):
    edited = ["creatorsim.toml", "mine.py", "helpers/signs.py", "weights.txt", "table.txt"]
    edited += [
        "inputs/videos.sql",
        "metrics/new.sql",
        "checks/new.sql",
        "prompts/own/new.txt",
        "new.py",
        "forgotten.txt",
    ]

    def script():
        for name in ["report.html", "run.log", ".mine.py.swp", "metrics/.new.sql.swp", "work/a.py"]:
            write(folder, name, "")
        yield from at_rest()
        assert runs.made == 1
        for made, name in enumerate(edited, start=2):
            file = folder.path / name
            write(folder, name, (file.read_text() if file.exists() else "") + "\n")
            yield from at_rest()
            assert runs.made == made, name
        (folder.path / "metrics" / "new.sql").unlink()
        yield from at_rest()

    follow(folder, script())
    assert runs.made == len(edited) + 2


@pytest.mark.parametrize("name", ["creatorsim.toml", "helpers/signs.py"])
def test_edits_during_runs_start_the_next(folder, follow, runs, name):
    text = (folder.path / name).read_text()
    runs.meanwhile = lambda: runs.made <= 2 and write(folder, name, text + "\n" * runs.made)
    follow(folder, iter(range(10)))
    assert runs.made == 3


def test_a_file_that_each_run_writes_does_not_keep_it_running(folder, follow, runs):
    sizes = count(2)
    runs.meanwhile = lambda: write(folder, "table.txt", "1" * next(sizes))
    follow(folder, iter(range(10)))
    assert runs.made == 2


def test_the_helper_of_a_plugin_that_cannot_load_is_watched(folder, follow, runs):
    write(folder, "helpers/signs.py", "SIGN = (")

    def script():
        write(folder, "helpers/signs.py", "SIGN = -1")
        yield from at_rest()

    follow(folder, script())
    assert runs.made == 2


def test_new_data_waits_for_the_end_of_its_delivery(empty, follow, runs, capsys):
    empty.configure(NO_MODEL + '[automation]\nmarker = "_DONE"')

    def script():
        write(empty, "raw/comments.csv", "half of a file")
        yield from at_rest()
        assert runs.made == 1
        assert capsys.readouterr().err.count("Waiting for _DONE") == 1
        write(empty, "raw/_DONE", "")
        yield from at_rest()

    follow(empty, script())
    assert runs.made == 2


def test_saving_a_file_never_spends_without_a_budget(empty, follow, runs, capsys):
    empty.configure(NO_MODEL.replace('"none"', '"openai/scripted"'))
    follow(empty, at_rest())
    assert runs.made == 0
    assert "without a budget" in capsys.readouterr().err


def test_the_system_tells_of_a_save_with_no_wait_for_the_next_look(folder, monkeypatch):
    monkeypatch.setattr(inputs, "_LOOK_ANYWAY_MS", 20_000)
    watched, started = inputs.Inputs(folder.path, None), time.monotonic()
    threading.Timer(1, write, [folder, "helpers/signs.py", "SIGN = -1"]).start()
    assert watched.wait() == {folder.path / "helpers" / "signs.py"}
    assert time.monotonic() - started < 15


def test_it_refuses_to_force_every_run(empty):
    outcome = empty.cli("run", "--watch", "--force", "mf")
    assert outcome.code == 2
    assert "--force is for one run" in outcome.err


def test_a_spare_worker_that_died_is_passed_over():
    processes.start_spare_pools(1)
    [spare] = processes._spare
    assert spare.submit(os._exit, 1).exception()
    with processes.new_pool() as pool:
        assert pool.submit(abs, -1).result() == 1
