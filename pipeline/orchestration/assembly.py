"""All definitions for one data folder."""

from pathlib import Path

import dagster as dg

from pipeline.orchestration import automation
from pipeline.orchestration.collection import collected
from pipeline.orchestration.graph import STAGES
from pipeline.orchestration.publication import is_fresh, publication
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.simulations import simulations_asset
from pipeline.orchestration.stages import stage_assets
from pipeline.orchestration.versions import Versions
from pipeline.storage.tables import PUBLISH


def build_definitions(data: Path, config: Path | None = None) -> dg.Definitions:
    """Reads the settings, which name the partitions and versions. Writes nothing to the folder."""
    resource = CreatorsimResource(
        data=str(data.resolve()), config=str(config.resolve()) if config else None
    )
    project = resource.open()
    settings, versions = project.settings, Versions(project)
    runs = versions.of_runs()
    return dg.Definitions(
        assets=[
            collected,
            *(stage_assets(stage, settings, versions.of(name)) for name, stage in STAGES.items()),
            simulations_asset(list(runs)),
            publication(versions.of(PUBLISH)),
        ],
        asset_checks=[is_fresh],
        jobs=[automation.refresh, automation.collect_and_refresh, automation.check_freshness],
        sensors=[automation.raw_sensor(settings), automation.outdated_sensor(project.folder, runs)],
        schedules=automation.schedules(settings),
        resources={"creatorsim": resource},
        executor=dg.in_process_executor,  # a process per step would repeat slow imports
    )
