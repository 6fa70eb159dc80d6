"""The sensor and the schedule under Dagster's real daemon, as `creatorsim ui` starts it."""

import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import dagster as dg
import httpx
import pytest

from pipeline.orchestration.partitions import shown
from tests.orchestration.shown import after_a_reload
from tests.projects import NO_MODEL, command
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


@pytest.mark.slow
def test_a_change_shows_with_no_reload_and_materialize_all_succeeds_in_a_browser(empty, tmp_path):
    settings = f"automation.quiet_seconds = 9999{NO_MODEL}"
    empty.fill().configure(settings).run()
    home = str(empty.path / "work" / "dagster")
    with (
        ui(empty) as address,
        chromium() as browser,
        dg.DagsterInstance.from_config(home) as instance,
    ):
        until(lambda: httpx.get(f"{address}/server_info", trust_env=False).is_success)
        more = "[scenarios.new]\ncreator = 'history'\nranker = 'random'\nseeds = 1"
        empty.configure(settings.replace('ranker = "pop"', 'ranker = "bpr"') + more)
        until(lambda: sorted(shown(instance)) == ["mf/seed-0", "mf/seed-1"])

        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(60_000)
        page.goto(f"{address}/asset-groups")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_role("button", name="All", exact=True).click()
        page.screenshot(path=tmp_path / "launch.png")
        page.get_by_role("button", name="Launch backfill").click()
        [backfill] = until(
            lambda: [b for b in instance.get_backfills() if b.backfill_end_timestamp]
        )
        assert backfill.status.value == "COMPLETED_SUCCESS"

        page.goto(f"{address}/assets/report")
        link = page.get_by_role("link", name="Open the report").get_attribute("href")
        page.screenshot(path=tmp_path / "report.png")
        assert httpx.get(link, trust_env=False).text == empty.report
    assert empty.rows("select count(*) from sim.runs where is_current and status = 'finished'") == [
        (5,)
    ]
    assert after_a_reload(empty) == (set(), {})


@pytest.mark.slow
def test_materialize_unsynced_builds_what_a_change_affects_in_a_browser(empty):
    settings = f"automation.quiet_seconds = 9999{NO_MODEL}"
    empty.fill().configure(settings).run()
    empty.configure(settings.replace('ranker = "pop"', 'ranker = "random"'))
    home = str(empty.path / "work" / "dagster")
    with (
        ui(empty) as address,
        chromium() as browser,
        dg.DagsterInstance.from_config(home) as instance,
    ):
        until(lambda: httpx.get(f"{address}/server_info", trust_env=False).is_success)
        until(lambda: sorted(shown(instance)) == ["mf/seed-0", "mf/seed-1"])
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(60_000)
        page.goto(f"{address}/asset-groups")
        page.locator("button:right-of(:text('Materialize all'))").first.click()
        page.get_by_text("Materialize unsynced").click()
        page.get_by_role("button", name=re.compile(r"Materialize \d+ assets")).click()
        page.get_by_role("button", name="All", exact=True).click()
        page.get_by_role("button", name="Launch backfill").click()
        [backfill] = until(
            lambda: [b for b in instance.get_backfills() if b.backfill_end_timestamp]
        )
    assert backfill.status.value == "COMPLETED_SUCCESS"
    built = {key.path[0] for key in backfill.asset_selection}
    assert built == {"sim", "eval", "warehouse", "report", "ops", "history"}
    current = "select distinct ranker from sim.runs where is_current order by all"
    assert empty.rows(current) == [("mf",), ("random",)]
    assert after_a_reload(empty) == (set(), {})
