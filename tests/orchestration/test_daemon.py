"""`creatorsim ui`, with Dagster's real daemon and a real browser."""

import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import dagster as dg
import httpx
import psutil
import pytest

from pipeline.orchestration.assembly import build_definitions
from tests.orchestration.shown import after_a_reload, partition_keys
from tests.projects import NO_MODEL, Folder, command
from tests.report.browser import chromium
from tests.youtube_server import YouTubeServer

PATIENCE_SECONDS = 400


@contextmanager
def ui(folder, **environment):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = command(folder, "ui", "--port", str(port))
    process = subprocess.Popen(
        arguments,
        env=os.environ | environment,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),  # as `&` in a script does
    )
    try:
        yield f"http://127.0.0.1:{port}"
        process.terminate()
        process.wait(120)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            if found := condition():
                return found
        time.sleep(1)
    raise TimeoutError


def wait_for_run(folder, tag, name):
    """Until a run that this sensor or schedule started has ended; it must have succeeded."""
    deadline, home = time.monotonic() + PATIENCE_SECONDS, folder.path / "work" / "dagster"
    with dg.DagsterInstance.from_config(str(home)) as instance:
        while time.monotonic() < deadline:
            runs = instance.get_runs(dg.RunsFilter(tags={tag: name}), ascending=True)
            if runs and runs[0].is_finished:
                assert runs[0].is_success
                return
            time.sleep(1)
    raise TimeoutError(f"{name} finished no run")


@pytest.mark.slow
def test_the_sensor_publishes_a_delivery_and_the_schedule_collects(empty):
    empty.configure(
        f'automation = {{ quiet_seconds = 2, marker = "DONE" }}\nexecution.workers = 2{NO_MODEL}'
    )
    assert empty.cli("run").code == 2  # there is no data yet; this makes Dagster's storage
    with ui(empty) as address:
        empty.fill()
        (empty.raw / "DONE").touch()
        wait_for_run(empty, "dagster/sensor_name", "raw_changed")
        assert httpx.get(f"{address}/server_info", trust_env=False).is_success
    assert empty.value("select count(*) from eval.comparison") == 9

    with YouTubeServer() as youtube:
        collect = f'collect = {{ api_base = "{youtube.url}", channels = {youtube.handles} }}\n'
        automation = 'automation = { cron = "* * * * *", marker = "DONE" }'
        with ui(empty.configure(collect + automation + NO_MODEL), YOUTUBE_API_KEY=youtube.key):
            wait_for_run(empty, "dagster/schedule_name", "scheduled_refresh")
    assert empty.value("select count(*) from clean.comments") == 9000 + len(youtube.comment_ids())
    assert empty.value("select count(*) from history.versions") == 2


SETTINGS = f"automation.quiet_seconds = 9999\nexecution.workers = 2{NO_MODEL}"
WAITS = """
import os, time
from pathlib import Path

import numpy as np

class Ranker:
    def __init__(self, platform):
        pass

    def fit(self, *_):
        signals = Path({signals!r})
        (signals / f"began-{{os.getpid()}}").touch()
        while not (signals / "go").exists():
            time.sleep(0.2)

    def score(self, viewers, items, catalog, rng):
        return np.zeros((len(viewers), len(items)))
"""
LOADED_KEYS = """{ assetNodeOrError(assetKey: {path: ["sim", "simulations"]}) {
    ... on AssetNode { partitionKeys }
} }"""


@dataclass
class Served:
    """A built folder, with the UI open on it in a browser."""

    folder: Folder
    address: str
    page: object
    instance: dg.DagsterInstance

    def edit(self, settings):
        """Returns once the UI has reloaded by itself."""
        wanted = list(
            partition_keys(build_definitions(self.folder.configure(settings).path)).values()
        )

        def loaded():
            url, query = f"{self.address}/graphql", {"query": LOADED_KEYS}
            answer = httpx.post(url, json=query, trust_env=False).json()
            return answer["data"]["assetNodeOrError"].get("partitionKeys")

        until(lambda: loaded() == wanted)

    def materialize(self, *, unsynced=False):
        """Returns the id of the backfill."""
        page, before = self.page, len(self.instance.get_backfills())
        page.goto(f"{self.address}/asset-groups")
        if unsynced:
            page.locator("button:right-of(:text('Materialize all'))").first.click()
            page.get_by_text("Materialize unsynced").click()
            page.get_by_role("button", name=re.compile(r"Materialize \d+ assets")).click()
        else:
            page.get_by_role("button", name="Materialize all").click()
        page.get_by_role("button", name="All", exact=True).click()
        page.get_by_role("button", name="Launch backfill").click()
        until(lambda: len(self.instance.get_backfills()) > before)
        return self.instance.get_backfills()[0].backfill_id

    def ended(self, backfill_id):
        until(lambda: self.instance.get_backfill(backfill_id).backfill_end_timestamp)
        return self.instance.get_backfill(backfill_id)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("served")).fill().configure(SETTINGS)
    folder.run()
    with (
        ui(folder) as address,
        chromium() as browser,
        dg.DagsterInstance.from_config(str(folder.path / "work" / "dagster")) as instance,
    ):
        until(lambda: httpx.get(f"{address}/server_info", trust_env=False).is_success)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(180_000)
        yield Served(folder, address, page, instance)


@pytest.mark.slow
def test_the_verdict_is_one_click_from_the_opening_page(served):
    served.page.goto(served.address)
    served.page.get_by_role("link", name="Runs").first.click()
    made = served.instance.get_latest_materialization_event(dg.AssetKey("report"))
    verdict = made.asset_materialization.metadata["verdict"].value
    served.page.get_by_text(f"verdict: {verdict}").wait_for()


@pytest.mark.slow
def test_materialize_unsynced_builds_what_a_change_affects(served):
    served.edit(SETTINGS.replace('ranker = "pop"', 'ranker = "random"'))
    backfill = served.ended(served.materialize(unsynced=True))
    assert backfill.status.value == "COMPLETED_SUCCESS"
    built = {key.path[0] for key in backfill.asset_selection}
    assert built == {"sim", "private", "eval", "warehouse", "report", "ops", "history"}
    current = "select distinct ranker from sim.runs where is_current order by all"
    assert served.folder.rows(current) == [("mf",), ("random",)]
    assert after_a_reload(served.folder) == (set(), {})


@pytest.mark.slow
def test_a_simulation_can_be_cancelled_and_materialize_all_then_finishes_it(served, tmp_path):
    folder, page, instance = served.folder, served.page, served.instance
    (folder.path / "waits.py").write_text(WAITS.format(signals=str(tmp_path)))
    served.edit(SETTINGS + "[scenarios.new]\ncreator = 'history'\nranker = 'waits:Ranker'")
    report, backfill_id = folder.report, served.materialize()
    until(lambda: list(tmp_path.glob("began-*")))
    [run] = instance.get_runs(
        dg.RunsFilter(
            statuses=[dg.DagsterRunStatus.STARTED], tags={"dagster/backfill": backfill_id}
        )
    )
    page.goto(f"{served.address}/runs/{run.run_id}")
    page.get_by_role("button", name="Terminate").first.click()
    page.get_by_role("button", name=re.compile("Terminate 1 run")).click()
    served.ended(backfill_id)
    assert instance.get_run_by_id(run.run_id).status == dg.DagsterRunStatus.CANCELED
    workers = [int(file.name.removeprefix("began-")) for file in tmp_path.glob("began-*")]
    until(lambda: not any(map(psutil.pid_exists, workers)))
    assert folder.report == report
    assert after_a_reload(folder)[1] == {"new/seed-0": "missing", "new/seed-1": "missing"}

    (tmp_path / "go").touch()
    assert served.ended(served.materialize()).status.value == "COMPLETED_SUCCESS"
    page.goto(f"{served.address}/assets/report")
    link = page.get_by_role("link", name="Open the report").get_attribute("href")
    assert httpx.get(link, trust_env=False).text == folder.report != report
    finished = "select count(*) from sim.runs where is_current and status = 'finished'"
    assert folder.value(finished) == 6
    assert after_a_reload(folder) == (set(), {})
