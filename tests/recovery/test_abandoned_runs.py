"""What a killed UI leaves in Dagster, and how the next one goes on."""

import subprocess
import sys

import dagster as dg

from pipeline.orchestration import instance as instances
from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.automation import UI_SESSION
from pipeline.storage.project import Project
from tests.projects import NO_MODEL

HOLD = (
    "import filelock, sys; held = filelock.FileLock(sys.argv[1]); held.acquire(); print(); input()"
)


def test_the_sensor_ends_dead_runs_only_and_a_new_ui_tries_again(empty, monkeypatch):
    def tick(cursor=None):
        # Left open, its instance would stay Dagster's current one for later tests.
        with dg.build_sensor_context(
            instance_ref=instance.get_ref(),
            cursor=cursor,
            definitions=definitions,
            resources=definitions.resources,
        ) as context:
            return definitions.resolve_sensor_def("raw_changed").evaluate_tick(context)

    def is_finished():
        return [instance.get_run_by_id(run.run_id).is_finished for run in (working, starting)]

    empty.configure(f'automation.marker = "DONE"{NO_MODEL}').raw.mkdir()
    for name in "comments.csv", "DONE":
        (empty.raw / name).touch()
    folder, definitions = Project.open(empty.path).folder, build_definitions(empty.path)
    with instances.open_instance(folder) as instance:
        working, starting = (
            instance.add_run(dg.DagsterRun("refresh", status=dg.DagsterRunStatus[status]))
            for status in ("STARTED", "STARTING")
        )
        holding = [sys.executable, "-uc", HOLD, folder.dagster_home / "claims" / working.run_id]
        with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            assert tick().skip_message == "A run is at work."
            assert is_finished() == [False, False]
            process.kill()
        first = tick()
        assert (len(first.run_requests), tick(first.cursor).run_requests) == (1, [])
        assert is_finished() == [True, False]

        monkeypatch.setattr(instances, "_START_SECONDS", 0)
        monkeypatch.setenv(UI_SESSION, "the next")
        assert len(tick(first.cursor).run_requests) == 1
        assert is_finished() == [True, True]
