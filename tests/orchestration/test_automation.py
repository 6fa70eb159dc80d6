import os
import time

import dagster as dg
import pytest
from dagster._core.execution.backfill import PartitionBackfill

from pipeline.orchestration import watch
from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.lineage import COLLECTED
from pipeline.orchestration.publish import publish
from pipeline.orchestration.receipts import GateError, run_stage
from pipeline.storage.project import Project
from tests.projects import NO_MODEL, with_model

PAID = 'llm.model = "openai/gpt-4o-mini"\n'
CRON = 'automation.cron = "0 6 * * *"\n'


@pytest.fixture
def later(monkeypatch):
    """Moves the watcher's clock past the quiet period."""

    class Clock:
        time = staticmethod(lambda: time.time() + 61)

    return lambda: monkeypatch.setattr(watch, "time", Clock)


class Sensor:
    def __init__(self, folder):
        self.definitions, self.cursor = build_definitions(folder.path), None

    def tick(self):
        """Why it skipped, or "run"."""
        context = dg.build_sensor_context(
            cursor=self.cursor, definitions=self.definitions, resources=self.definitions.resources
        )
        outcome = self.definitions.resolve_sensor_def("raw_changed").evaluate_tick(context)
        self.cursor = outcome.cursor
        return "run" if outcome.run_requests else outcome.skip_message


def write(path, text="data"):
    time.sleep(0.02)  # file times move in steps
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def scheduled(folder):
    definitions = build_definitions(folder.path)
    context = dg.build_schedule_context(
        repository_def=definitions.get_repository_def(), resources=definitions.resources
    )
    return definitions.resolve_schedule_def("scheduled_refresh").evaluate_tick(context)


def test_the_sensor_waits_for_a_copy_and_then_starts_one_run(empty, later):
    sensor = Sensor(empty.configure(NO_MODEL))
    assert "Nothing" in sensor.tick()
    write(empty.raw / "comments.csv")
    os.utime(empty.raw / "comments.csv", (0, 0))  # as a copy that keeps old times does
    assert "still for 60 s" in sensor.tick()
    later()
    assert sensor.tick() == "run"
    assert "already started" in sensor.tick()
    empty.configure(NO_MODEL + "[clean]\nmax_reject_share = 0.5")
    assert sensor.tick() == "run"  # the new settings may be the mend


def test_the_sensor_waits_for_the_marker_of_each_delivery(empty):
    sensor = Sensor(empty.configure(f'automation.marker = "DONE"{NO_MODEL}'))
    for name in ("first.csv", "second.csv"):
        write(empty.raw / name)
        assert "Waiting for DONE" in sensor.tick()
        write(empty.raw / "DONE")
        assert sensor.tick() == "run"


def test_the_sensor_notices_a_removed_file_but_not_published_ones(copy, model, later):
    later()
    sensor = Sensor(copy.configure(with_model(model.url, "max_calls = 9")))
    assert "Nothing" in sensor.tick()
    (copy.raw / "channels.csv").unlink()
    assert sensor.tick() == "run"


def test_a_removed_file_waits_for_the_quiet_period_or_the_marker(copy, model):
    settings = with_model(model.url, "max_calls = 9")
    sensor = Sensor(copy.configure(f'automation.marker = "DONE"{settings}'))
    write(copy.raw / "DONE")
    time.sleep(0.02)
    (copy.path / "work" / "real" / "published.json").touch()  # that delivery is published
    time.sleep(1.1)
    (copy.raw / "channels.csv").unlink()
    assert "Waiting for DONE" in sensor.tick()
    copy.configure(f"automation.quiet_seconds = 1{settings}")
    assert "still for 1 s" in sensor.tick()


def test_the_sensor_notices_settings_alone_and_names_a_typo(copy, model, later):
    settings = "automation.marker = 'DONE'" + with_model(model.url, "max_calls = 9")
    sensor = Sensor(copy.configure(settings))
    write(copy.raw / "DONE")
    copy.configure(settings.replace("steps = 18", "stepz = 19"))
    assert "stepz" in sensor.tick()
    copy.configure(settings.replace("steps = 18", "steps = 19"))
    assert "settings have been still" in sensor.tick()
    later()
    with Project.open(copy.path).folder.lock():
        assert sensor.tick() == "A run is at work."
    assert sensor.tick() == "run"


def test_the_sensor_runs_again_once_a_bad_file_is_gone(copy, model, later):
    later()
    sensor = Sensor(copy.configure(with_model(model.url, "max_calls = 9")))
    write(copy.raw / "more.csv", "video_id,author_id,published_at\nv,b,never\n")
    assert sensor.tick() == "run"
    with pytest.raises(GateError):
        run_stage(Project.open(copy.path), "clean")
    (copy.raw / "more.csv").unlink()
    assert sensor.tick() == "run"


def test_nothing_unattended_spends_without_a_budget(empty, later):
    write(empty.raw / "comments.csv")
    later()
    sensor = Sensor(empty.configure(PAID + CRON))
    assert "without a budget" in sensor.tick()
    assert "without a budget" in scheduled(empty).skip_message

    empty.configure(f'{PAID}{CRON}collect.channels = ["@someone"]')
    assert scheduled(empty).run_requests[0].asset_selection == [COLLECTED]

    empty.configure(f"{PAID}{CRON}llm.max_cost_usd = 5")
    assert sensor.tick() == "run"
    assert scheduled(empty).run_requests[0].asset_selection is None


def test_the_schedule_does_not_read_a_delivery_in_progress(empty):
    write(empty.configure(CRON + NO_MODEL).raw / "comments.csv")
    assert "Waiting" in scheduled(empty).skip_message


def test_nothing_unattended_starts_beside_our_own_run_or_backfill_but_others_stop_nothing(
    empty, later, tmp_path
):
    def ticks():
        sensing = dg.build_sensor_context(
            instance_ref=instance.get_ref(),
            definitions=definitions,
            resources=definitions.resources,
        )
        timed = dg.build_schedule_context(
            instance,
            repository_def=definitions.get_repository_def(),
            resources=definitions.resources,
        )
        with sensing, timed:
            outcomes = [
                definitions.resolve_sensor_def("raw_changed").evaluate_tick(sensing),
                definitions.resolve_schedule_def("scheduled_refresh").evaluate_tick(timed),
            ]
        return [outcome.skip_message for outcome in outcomes]

    def start_backfill(name, key):
        graph = dg.Definitions(assets=[dg.asset(key=key)(lambda: None)]).resolve_asset_graph()
        backfill = PartitionBackfill.from_asset_partitions(
            name,
            graph,
            None,
            [key],
            0.0,
            {},
            instance,
            all_partitions=True,
            title=None,
            description=None,
            run_config=None,
        )
        instance.add_backfill(backfill)

    write(empty.configure(CRON + NO_MODEL).raw / "comments.csv")
    later()
    definitions, busy = build_definitions(empty.path), ["A run is at work."] * 2
    with dg.instance_for_test() as instance:
        start_backfill("theirs", dg.AssetKey("orders"))
        instance.add_run(dg.DagsterRun("refresh", status=dg.DagsterRunStatus.STARTED))
        assert ticks() == [None, None]
        tags = definitions.resolve_job_def("refresh").run_tags
        ours = instance.add_run(
            dg.DagsterRun("refresh", status=dg.DagsterRunStatus.STARTED, tags=tags)
        )
        assert ticks() == busy
        instance.delete_run(ours.run_id)
        start_backfill("ours", dg.AssetKey("warehouse"))
        assert ticks() == busy


def test_the_sensor_and_the_freshness_check_see_a_new_check_file(copy, model, later):
    later()
    sensor = Sensor(copy.configure(with_model(model.url, "max_calls = 9")))
    assert "Nothing" in sensor.tick()
    write(copy.path / "checks" / "mine.sql", "select 1 where false")
    assert sensor.tick() == "run"
    assert "a file beside them" in freshness(copy)[1]


def freshness(folder):
    job = build_definitions(folder.path).resolve_job_def("check_freshness")
    [check] = job.execute_in_process().get_asset_check_evaluations()
    return check.passed, check.description


def test_a_warehouse_goes_stale_with_age_and_with_unpublished_files(copy, model):
    assert freshness(copy) == (True, None)
    assert copy.value("select is_stale from ops.status") is False

    copy.configure(with_model(model.url) + "[automation]\nstale_after_hours = 1e-9")
    publish(Project.open(copy.path))
    assert copy.value("select is_stale from ops.status") is True
    assert "Nothing new has been published" in freshness(copy)[1]

    write(copy.raw / "more.csv")
    assert "raw/ has changed" in freshness(copy)[1]
