"""The work of `creatorsim run`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from pipeline.cli.summary import print_summary
from pipeline.cli.terminal import errors
from pipeline.errors import CreatorsimError, InputError
from pipeline.orchestration.alerts import alert_on_changed_verdicts, alerting_on_failure
from pipeline.orchestration.due import due_stages
from pipeline.orchestration.estimate.limits import require_sound_limits
from pipeline.orchestration.graph import LAST, STAGES, stages_until, stopping_points
from pipeline.simulation.runs.plan import plugin_fingerprints
from pipeline.simulation.runs.revisions import outdate
from pipeline.simulation.runs.supplied import require_sound_side_tables
from pipeline.storage.project import Project


def run_once(data: Path, config: Path | None, until: str | None, force: Sequence[str] = ()) -> None:
    with alerting_on_failure(data.resolve()):  # the definitions do so for their own steps
        project = Project.open(data, config)
        if until is not None and until not in (stops := stopping_points(project.settings)):
            raise InputError(f"--until takes one of {', '.join(stops)}, and not '{until}'.")
        if until and force:
            raise InputError(
                "--force makes runs again, and --until stops before any. Give only one."
            )
        if until is None:
            project.settings.require_models()
            plugin_fingerprints(project)  # one that cannot be loaded is refused before any work
            require_sound_side_tables(project)
            STAGES[LAST].files(project)  # and so is a malformed metric or check
        require_sound_limits(project.settings)
        stages = stages_until(until or LAST, project.settings)
        if any(STAGES[name].asks_model(project.settings) for name in stages):
            project.check_extra()
    with project.folder.lock(), ExitStack() as held:
        if any(project.folder.forgetting.glob("*")):
            errors().print("Warning: a `forget` was stopped halfway. Repeat it.", style="yellow")
        outdate(project, force)
        with alerting_on_failure(project.folder.root):
            held.enter_context(project.database())  # or each step would write it out, and reopen it
            due = due_stages(project, until or LAST)
        if due or not project.folder.dagster_home.exists():
            from pipeline.orchestration.launch import refresh  # Dagster is slow to import

            refresh(project, config, due, until or LAST, force)
        else:
            alert_on_changed_verdicts(project.folder)  # one may have gone undelivered
        left_out = print_summary(project.folder, with_results=until is None)
    if left_out:
        raise CreatorsimError("\n".join(["The rest is published, but not these runs:", *left_out]))
