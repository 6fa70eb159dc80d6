"""Runs the definitions from the command line, into the instance that the UI shows."""

from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

import dagster as dg

from pipeline.errors import CreatorsimError
from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.instance import open_instance, running
from pipeline.orchestration.partitions import QUIET
from pipeline.orchestration.publication import PUBLISHING
from pipeline.storage.project import Project


def refresh(project: Project, config: Path | None, steps: Sequence[str], until: str) -> None:
    definitions = build_definitions(project.folder.root, config)
    assets = dg.AssetSelection.groups(*steps).resolve(definitions.resolve_asset_graph())
    run_id = str(uuid4())
    with open_instance(project.folder) as instance, running(instance, project.folder, run_id):
        result = definitions.resolve_job_def("refresh").execute_in_process(
            {"ops": {PUBLISHING: {"config": {"until": until}}}, **QUIET},
            instance,
            run_id=run_id,
            asset_selection=sorted(assets),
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
