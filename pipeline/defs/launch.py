"""Runs the definitions from the command line, into the instance that the UI shows."""

from pathlib import Path
from uuid import uuid4

import dagster as dg

from pipeline.defs.assembly import build_definitions
from pipeline.defs.instance import open_instance, running
from pipeline.defs.publication import publication
from pipeline.defs.simulations import all_partitions
from pipeline.errors import CreatorsimError
from pipeline.project.project import Project
from pipeline.stages.graph import stages_until
from pipeline.storage.tables import PUBLISH


def refresh(project: Project, config: Path | None, until: str) -> None:
    definitions = build_definitions(project.folder.root, config)
    groups = [*stages_until(until, project.settings), PUBLISH]
    assets = dg.AssetSelection.groups(*groups).resolve(definitions.resolve_asset_graph())
    run_config = {
        "ops": {publication.op.name: {"config": {"until": until}}},
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }
    run_id = str(uuid4())
    with open_instance(project.folder) as instance, running(instance, project.folder, run_id):
        result = definitions.resolve_job_def("refresh").execute_in_process(
            run_config,
            instance,
            run_id=run_id,
            asset_selection=sorted(assets),
            tags=all_partitions(project.settings) if "simulate" in groups else None,
            raise_on_error=False,
        )
    if not result.success:
        raise _first_failure(result)


def _first_failure(result: dg.ExecuteInProcessResult) -> CreatorsimError:
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if known := failure.user_failure_data:
            error = CreatorsimError(known.description)
            error.exit_code = int(str(known.metadata["exit_code"].value))
            return error
        if failure.error:
            cause = (failure.error.cause or failure.error).message.strip()
            return CreatorsimError(
                f"{event.step_key} failed unexpectedly: {cause}\n"
                f"The traceback is in `creatorsim ui`, under run {result.run_id[:8]}."
            )
    return CreatorsimError(f"The run failed. See `creatorsim ui`, under run {result.run_id[:8]}.")
