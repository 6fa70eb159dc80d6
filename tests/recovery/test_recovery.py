"""Kills, Ctrl-C, a full disk and company. One file, so that one forking process serves them all."""

import json
import logging
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import dagster as dg
import pyarrow.parquet as pq
import pytest

from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.instance import open_instance
from pipeline.storage.project import Project
from tests.model_server import ModelServer, valid_reply
from tests.projects import Folder, command, with_model
from tests.recovery.commands import PATIENCE_SECONDS, Point, ctrl_c, forking, kill

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it forks, and sets limits")

CONCURRENCY = 2
STEPS = ["start", "clean_tables", "small_youtube", "profiles", "trained_agents", "simulations"]
STEPS += ["simulation_tables", "evaluation", "publication"]
INTERRUPTED = "Interrupted. The same command finishes what is left."
# A model is asked in every stage that can ask one, and a teacher's run is made before the others.
EVERY_STAGE = """
[scenarios.teacher]
creator = "history"
viewer = "llm"
viewers = 25
steps = 8
seeds = 1
compare_with = false

[scenarios.student]
creator = "history"
viewer = "distilled"
teacher = "teacher"
seeds = 1
compare_with = false

[distillation]
min_agreement = 0

[evaluation]
llm_viewers = 4

[execution]
checkpoint_seconds = 0
workers = 1
"""


@pytest.fixture(scope="module")
def commands():
    with forking() as commands:
        yield commands


@pytest.fixture
def server(commands):
    def reply(body):
        commands.latest.advance("call")
        return valid_reply(body)

    with ModelServer(reply) as server:
        yield server


def settings(server, more=""):
    return with_model(server.url, f"concurrency = {CONCURRENCY}") + more


def stop_at(commands, server, folder, stops):
    """Stops one command at each point in turn, and then lets one finish."""
    for point, action in [*stops.items(), (None, None)]:
        paid, before = len(server.requests), asked(server.requests)
        if point is None:
            commands.finish(folder)
        else:
            outcome = commands.run(folder, "run", at={point: action})
            assert "Traceback" not in outcome.err and "leaked" not in outcome.err, outcome.err
            if action is ctrl_c:
                assert (outcome.code, outcome.err.splitlines()[-1]) == (1, INTERRUPTED), point
            else:
                assert outcome.code == -9, point
        again = before.keys() & asked(server.requests[paid:]).keys()
        assert len(again) <= CONCURRENCY, point
    assert_tidy(folder)


def asked(requests):
    return Counter(json.dumps(body, sort_keys=True) for body in requests)


def dagster_runs(folder):
    with dg.DagsterInstance.from_config(str(folder.path / "work" / "dagster")) as instance:
        return instance.get_runs()


def assert_tidy(folder):
    assert list(folder.path.rglob("*draft*")) == []
    assert list((folder.path / "work" / "real").rglob(".*")) == []
    assert list(folder.path.rglob("*.wal")) == []
    assert list(folder.path.rglob("snapshot*")) == []
    runs = dagster_runs(folder)
    assert runs[0].is_success
    assert [run.status for run in runs if not run.is_finished] == []


def test_a_job_on_one_core_stopped_again_and_again_ends_as_an_unbroken_one_on_all(
    commands, server, empty, published
):
    stops = {
        Point("start", "sqlite", 3): kill,  # Dagster's storage is half made
        Point("profiles", "call", 9): ctrl_c,
        Point("simulations", "call", 12): kill,
        Point("publication", "rename", 2): kill,  # archived, and not yet published
    }
    stop_at(commands, server, empty.fill().configure(settings(server)), stops)
    assert empty.tables() == published.tables()
    needed = published.value("select count(*) from ops.llm_calls where not cache_hit")
    assert needed < len(server.requests) <= needed + 2 * CONCURRENCY

    moved = Folder(empty.path.rename(empty.path.with_name("moved elsewhere")))
    lines = commands.finish(moved).err.splitlines()
    done = [line for line in lines if not line.endswith("up to date")]
    assert done == ["runs: 5 of 5 were already finished"]


@pytest.fixture(scope="module")
def unbroken(commands, tmp_path_factory):
    """A folder that has been through every stage, with the events and the calls that it took."""

    def reply(body):
        commands.latest.advance("call")
        return valid_reply(body)

    folder = Folder(tmp_path_factory.mktemp("unbroken")).fill()
    with ModelServer(reply) as server:
        commands.finish(folder.configure(settings(server, EVERY_STAGE)))
    return folder, commands.latest.counts, asked(server.requests)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "liked"), [(0, "call"), (1, "rename")])
def test_ten_seeded_stops_that_cover_every_step(commands, server, empty, unbroken, seed, liked):
    reference, counts, calls = unbroken
    luck, stops = random.Random(seed), {}
    for place, step in enumerate(STEPS):
        if step == "small_youtube":  # twice, so that dbt meets what a killed dbt left
            stops[Point(step, "sql", luck.randint(20, counts[step, "sql"] // 2))] = kill
        kind = "sqlite" if step == "start" else liked if counts[step, liked] else "sql"
        # A restarted command's check of the model makes some of a later step's calls early.
        last = counts[step, kind] * 3 // 4 if kind == "call" else counts[step, kind]
        point = Point(step, kind, min(luck.randint(1, counts[step, kind]), last))
        stops[point] = ctrl_c if (place + seed) % 3 == 0 else kill
    assert len(stops) == 10
    print(*stops, sep="\n")
    stop_at(commands, server, empty.fill().configure(settings(server, EVERY_STAGE)), stops)
    assert empty.tables() == reference.tables()
    assert asked(server.requests).keys() == calls.keys()


@pytest.mark.slow
def test_workers_end_with_a_stopped_command_and_print_nothing(commands, server, empty, unbroken):
    def once_a_worker_starts(action):
        def wait_and_act(command):
            while not any(b"LokyProcess" in line for line in command_lines(command.pid)):
                time.sleep(0.01)
            time.sleep(0.5)  # it is importing
            action(command)

        return lambda command: threading.Thread(target=wait_and_act, args=[command]).start()

    reference = unbroken[0]
    shutil.copytree(reference.path, empty.path)
    for (run_id,) in reference.rows("select run_id from sim.runs where scenario in ('pop', 'mf')"):
        shutil.rmtree(empty.path / "work" / "real" / "runs" / run_id)
    empty.configure(settings(server, EVERY_STAGE.replace("workers = 1", "workers = 2")))
    at = {Point("simulations", "sql", 1): once_a_worker_starts(ctrl_c)}
    assert commands.run(empty, "run", at=at).err.splitlines()[-1] == INTERRUPTED
    # By the first line of the log, one run is made and the others are under way.
    stop_at(commands, server, empty, {Point("simulations", "log", 1): kill})
    assert run_files(empty) == run_files(reference)


@pytest.mark.slow
def test_ctrl_c_after_dbt_gives_one_line_in_a_process_that_was_not_forked(empty):
    def interrupt(body):
        os.killpg(process.pid, signal.SIGINT)
        process.wait()
        return valid_reply(body)

    with ModelServer(interrupt) as server:
        process = subprocess.Popen(
            command(empty.fill().configure(settings(server)), "run"),
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        assert process.communicate(timeout=PATIENCE_SECONDS)[1].splitlines()[-1] == INTERRUPTED


def run_files(folder):
    runs = folder.path / "work" / "real" / "runs"
    return {
        file.relative_to(runs): pq.ParquetFile(file).read() for file in runs.glob("*/*.parquet")
    }


def command_lines(parent):
    for children in Path(f"/proc/{parent}/task").glob("*/children"):
        with suppress(OSError):
            for child in children.read_text().split():
                yield Path(f"/proc/{child}/cmdline").read_bytes()


def refuse_writes(command):
    """As near to a full disk as can be had without root."""
    resource.prlimit(command.pid, resource.RLIMIT_FSIZE, (4096, 4096))


def assert_full_disk_at(commands, folder, point, fill):
    before = folder.warehouse.read_bytes() if folder.warehouse.exists() else None
    outcome = commands.run(folder, "run", at={point: fill})
    message = outcome.err.splitlines()[-1]
    assert message.startswith(f"Error: Cannot write to {folder.path}: "), (point, outcome.err)
    assert outcome.code == 1
    # Before that, Dagster names each event that it could not store.
    assert "Traceback" not in outcome.err, (point, outcome.err)
    assert before == (folder.warehouse.read_bytes() if folder.warehouse.exists() else None)


def test_a_full_disk_ends_in_a_plain_message_and_spares_the_warehouse(commands, server, copy):
    copy.configure(settings(server).replace("seeds = 2", "seeds = 3"))
    assert_full_disk_at(commands, copy, Point("simulations", "file", 1), refuse_writes)
    copy.configure(settings(server, "[automation]\nstale_after_hours = 1"))  # to publish again
    assert_full_disk_at(commands, copy, Point("publication", "sql", 8), refuse_writes)
    commands.finish(copy)
    assert_tidy(copy)
    assert copy.value("select date_diff('hour', published_at, stale_after) from ops.status") == 1
    assert server.requests == []


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a tmpfs cannot be mounted")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("room", [0, 300_000])
def test_a_disk_that_fills_in_every_step(commands, server, unbroken, small_disk, room):
    reference, counts, _ = unbroken
    folder = Folder(small_disk / "data").fill().configure(settings(server, EVERY_STAGE))
    ballast, luck = small_disk / "ballast", random.Random(room)

    def fill(_):
        with ballast.open("wb", buffering=0) as file:
            with suppress(OSError):
                while True:
                    file.write(bytes(1_000_000))
            file.truncate(file.tell() - room)

    for step in STEPS:
        kind = "sqlite" if step == "start" else "sql"
        # With a little room, it is a later and larger write that fails.
        point = Point(step, kind, 1 if room else luck.randint(1, counts[step, kind] // 2))
        assert_full_disk_at(commands, folder, point, fill)
        ballast.unlink()
    commands.finish(folder)
    assert_tidy(folder)
    assert folder.tables() == reference.tables()


@contextmanager
def notebook(folder, *, read_only):
    """Another process with the warehouse open. Gives a function that counts its runs."""
    script = f"""
import duckdb, sys
connection = duckdb.connect(sys.argv[1], read_only={read_only})
for _ in sys.stdin:
    print(connection.execute("select count(*) from sim.runs").fetchall()[0][0], flush=True)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", script, folder.warehouse], **pipes) as reader:

        def count_runs():
            reader.stdin.write("\n")
            return int(reader.stdout.readline())

        yield count_runs


def refresh_as_the_ui_does(folder, is_waiting):
    """Its runs take the lock step by step."""
    project = Project.open(folder.path)
    job = build_definitions(folder.path).resolve_job_def("refresh")
    logger = logging.getLogger("pipeline.storage.folder")  # its only line says that it waits
    with (
        open_instance(project.folder) as instance,
        patch.object(logger, "info", lambda *_: is_waiting.set()),
    ):
        return job.execute_in_process(instance=instance)


@pytest.mark.slow
def test_readers_a_second_run_and_the_ui_meet_a_run_and_get_whole_answers(commands, server, copy):
    def look(_):
        seen.append(copy.rows("select count(*), count(distinct run_id) from sim.steps"))

    def start_another(_):
        is_waiting, ui_is_waiting = threading.Event(), threading.Event()
        at = {Point("start", "log", 1): lambda _: is_waiting.set()}
        others.append(pool.submit(commands.finish, copy, at))
        assert is_waiting.wait(PATIENCE_SECONDS)
        others.append(pool.submit(refresh_as_the_ui_does, copy, ui_is_waiting))
        assert ui_is_waiting.wait(PATIENCE_SECONDS)

    seen, others = [], []
    look(None)
    at = {Point("simulations", "sql", 1): start_another, Point("evaluation", "sql", 9): look}
    at[Point("publication", "rename", 2)] = look
    # DuckDB's clients open a file for writing unless told not to.
    with notebook(copy, read_only=False) as count_runs:
        assert count_runs() == 5
        assert "5" in copy.cli("sql", "select count(*) from sim.runs").out
        assert "publish: up to date" in commands.finish(copy).err
    with notebook(copy, read_only=True) as count_runs, ThreadPoolExecutor() as pool:
        assert count_runs() == 5
        commands.finish(copy.configure(settings(server).replace("seeds = 2", "seeds = 3")), at)
        second, from_the_ui = (other.result() for other in others)
        assert count_runs() == 5
    assert seen == [[(78, 5)]] * 3
    assert from_the_ui.success
    assert {run.status.value for run in dagster_runs(copy)} == {"SUCCESS"}
    assert "Waiting for another run" in second.err
    assert "7 of 7 were already finished" in second.err
    assert copy.rows("select count(*), count(distinct run_id) from sim.steps") == [(114, 7)]
    assert copy.value("select count(*) from history.versions") == 2
