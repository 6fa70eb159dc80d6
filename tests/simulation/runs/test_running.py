"""A run gives the same tables in any process, and from any checkpoint."""

import itertools
import logging
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from pipeline.errors import CreatorsimError, InputError, RunError
from pipeline.gates.check import failures
from pipeline.orchestration.receipts import make_runs, run_stage
from pipeline.simulation.engine.simulation import Simulation
from pipeline.simulation.runs import job, workers
from pipeline.simulation.runs.checkpoints import load_checkpoint, save_checkpoint
from pipeline.storage.project import Project
from tests.model_server import valid_reply
from tests.projects import with_model

PLUGINS = """
import os, pathlib, time
import numpy as np

class Plain:
    carries = ("calls",)
    def __init__(self, platform):
        self.calls = 0
    def fit(self, feedback, catalog, luck):
        pass
    def score(self, viewers, items, catalog, luck):
        self.calls += 1
        return (viewers[:, None] * items + self.calls) % 11

class Crashes(Plain):
    def fit(self, feedback, catalog, luck):
        os._exit(9)

class Raises(Plain):
    def fit(self, feedback, catalog, luck):
        raise KeyError("weights")

class Hangs(Plain):
    \"""At step 9, in the first process that gets there while the trap is set.\"""
    def score(self, viewers, items, catalog, luck):
        trap = pathlib.Path(__file__).with_name("trap")
        if self.calls == 8 and trap.exists():
            trap.write_text(str(os.getpid()))
            trap.rename(trap.with_name("caught"))
            time.sleep(600)
        return super().score(viewers, items, catalog, luck)
"""


def scenario(name, **keys):
    lines = (f"{key} = {value!r}" for key, value in {"creator": "history", **keys}.items())
    return f"[scenarios.{name}]\n" + "\n".join(lines) + "\n"


def files(folder):
    runs = folder.path / "work" / "real" / "runs"
    return {str(f.relative_to(runs)): pq.read_table(f) for f in sorted(runs.rglob("*.parquet"))}


@pytest.fixture
def running(copy, model, caplog, monkeypatch):
    """Simulates these scenarios on the published sample, and returns the failed runs."""
    shutil.rmtree(copy.path / "work" / "real" / "runs")
    (copy.path / "mine.py").write_text(PLUGINS)
    monkeypatch.setattr(logging.getLogger("pipeline"), "propagate", True)
    caplog.set_level(logging.INFO, "pipeline")

    def run(scenarios="", execution="", afresh=False):
        shared = with_model(model.url).partition("[scenarios")[0]
        copy.configure(f"{shared}{scenarios}[execution]\n{execution}")
        if afresh:
            shutil.rmtree(copy.path / "work" / "real" / "runs")
        project = Project.open(copy.path)
        run_stage(project, "profiles")
        run_stage(project, "models")
        return {o.partition: failures(o.checks) for o in make_runs(project) if failures(o.checks)}

    return run


def stop_at(monkeypatch, step):
    take_step = Simulation._step

    def stopping(self, luck):
        if luck.step == step:
            raise KeyboardInterrupt
        return take_step(self, luck)

    monkeypatch.setattr(Simulation, "_step", stopping)


def test_processes_give_the_same_tables_and_a_crash_fails_only_its_own_run(running, copy):
    sound = scenario("plain", ranker="mine:Plain", seeds=1) + scenario("mf", seeds=1)
    running(sound, "workers = 1")
    expected = files(copy)
    broken = scenario("crashes", ranker="mine:Crashes", seeds=1)
    broken += scenario("raises", ranker="mine:Raises", seeds=1)
    failed = running(broken + sound, "workers = 2", afresh=True)
    assert files(copy) == expected
    assert list(failed) == ["crashes/seed-0", "raises/seed-0"]
    assert "Its process died" in failed["crashes/seed-0"][0].message
    assert (
        "mine:Raises.fit raised KeyError('weights'), at line 21"
        in failed["raises/seed-0"][0].message
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"creator": "cfd", "information": "audience", "leave_below": 0.9, "leave_from_step": 5},
        {"creator": "creagent", "viewer": "llm", "viewers": 4, "creators": 4, "ranker": "pop"},
        pytest.param({"ranker": "mine:Plain"}, marks=pytest.mark.slow),
    ],
)
def test_a_stopped_run_goes_on_from_its_checkpoint(running, copy, monkeypatch, caplog, keys):
    long = scenario("long", seeds=1, leave_items=1, **keys)
    monkeypatch.setattr(workers, "_may_crash", lambda _: False)  # where `stop_at` reaches it
    with monkeypatch.context() as stopped, pytest.raises(KeyboardInterrupt):
        stop_at(stopped, 14)
        running(long, "workers = 1\ncheckpoint_seconds = 0")
    with monkeypatch.context() as never_again:
        stop_at(never_again, 13)
        assert running(long, "workers = 1") == {}
    assert "resumed after step 13" in caplog.text
    resumed = files(copy)
    assert len(resumed) == 7 + (keys.get("creator") == "creagent")  # which has sim.agents too
    running(long, "workers = 1", afresh=True)
    assert files(copy) == resumed


@pytest.mark.parametrize(
    "damage", ["cut off", "other settings", pytest.param("another release", marks=pytest.mark.slow)]
)
def test_a_checkpoint_that_cannot_be_trusted_is_dropped(running, copy, monkeypatch, caplog, damage):
    long, runs = scenario("long", seeds=1), copy.path / "work" / "real" / "runs"
    with monkeypatch.context() as stopped, pytest.raises(KeyboardInterrupt):
        stop_at(stopped, 4)
        running(long, "checkpoint_seconds = 0")
    [checkpoint] = runs.glob(".draft-*/checkpoint.npz")
    if damage == "cut off":
        checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    elif damage == "another release":
        save_checkpoint(checkpoint, load_checkpoint(checkpoint) | {"release": "older"})
    assert running(long + ("slate_size = 4\n" if damage == "other settings" else "")) == {}
    assert "resumed" not in caplog.text
    assert not list(runs.glob(".draft-*"))


def test_a_bad_reply_is_not_paid_for_again_after_a_stop(running, model, monkeypatch):
    agents = scenario("long", creator="creagent", creators=8, steps=8, seeds=1, median_rate=9.0)
    turn = itertools.count()
    model.reply = lambda body: "no" if next(turn) < 24 else valid_reply(body)
    with monkeypatch.context() as stopped, pytest.raises(KeyboardInterrupt):
        stop_at(stopped, 4)
        running(agents)
    assert len(model.requests) > 24
    model.requests.clear()
    with monkeypatch.context() as stopped, pytest.raises(KeyboardInterrupt):
        stop_at(stopped, 4)
        running(agents)
    assert not model.requests


def test_a_checkpoint_keeps_types_and_refuses_objects(tmp_path):
    path = tmp_path / "state.npz"
    state = {1: (np.float32(0.1), [None, float("inf")]), ("a", 2): {"array": "0"}, "": True}
    save_checkpoint(path, state)
    assert repr(load_checkpoint(path)) == repr(state)
    for value in (np.array([object()]), {1, 2}):
        with pytest.raises(RunError, match="cannot hold"):
            save_checkpoint(path, value)
    np.savez(path, outline=np.array([{"pickled": 1}], object))
    assert load_checkpoint(path) is None


def free_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


@pytest.fixture
def cluster(tmp_path):
    address, dask = f"tcp://127.0.0.1:{free_port()}", Path(sys.executable).with_name("dask")
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [dask, "worker", address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", "1"]
    commands = [[dask, "scheduler", "--host", address, *local], worker + local, worker + local]
    with ExitStack() as stack:
        for command in commands:
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
        yield address


@pytest.mark.slow
def test_dask_gives_the_same_tables_though_a_worker_is_killed_mid_run(
    running, copy, cluster, caplog
):
    def kill_the_worker_that_hangs():
        deadline = time.monotonic() + 300
        while not (copy.path / "caught").exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        os.kill(int((copy.path / "caught").read_text()), signal.SIGKILL)

    hangs = scenario("hangs", ranker="mine:Hangs", seeds=1) + scenario("mf")
    running(hangs, "workers = 1")
    expected = files(copy)
    (copy.path / "trap").touch()
    with ThreadPoolExecutor() as threads:
        killed = threads.submit(kill_the_worker_that_hangs)
        on_dask = f'dask_scheduler = "{cluster}"\ncheckpoint_seconds = 0'
        assert running(hangs, on_dask, afresh=True) == {}
        killed.result()
    assert re.search(r"hangs/seed-0: .* resumed after step 8", caplog.text)
    assert files(copy) == expected


def test_a_scheduler_that_does_not_answer_is_named(running, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(InputError, match=f"Cannot reach the Dask scheduler at {address}"):
        running(scenario("new"), f'dask_scheduler = "{address}"')


def test_a_worker_with_other_code_refuses(running, monkeypatch):
    monkeypatch.setattr(job, "code_fingerprint", lambda: "older")
    with pytest.raises(CreatorsimError, match="same release"):
        running(scenario("new"))
