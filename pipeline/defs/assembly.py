"""All definitions for one data folder."""

from pathlib import Path

import dagster as dg

from pipeline.defs import automation
from pipeline.defs.collection import collected
from pipeline.defs.publication import is_fresh, publication
from pipeline.defs.resources import CreatorsimResource
from pipeline.defs.simulations import simulations_asset
from pipeline.defs.stages import stage_assets
from pipeline.stages.graph import STAGES


def build_definitions(data: Path, config: Path | None = None) -> dg.Definitions:
    """Reads the settings, since they name the partitions, and writes nothing."""
    resource = CreatorsimResource(
        data=str(data.resolve()), config=str(config.resolve()) if config else None
    )
    settings = resource.open().settings
    return dg.Definitions(
        assets=[
            collected,
            *map(stage_assets, STAGES.values()),
            simulations_asset(settings),
            publication,
        ],
        asset_checks=[is_fresh],
        jobs=[automation.refresh, automation.collect_and_refresh, automation.check_freshness],
        sensors=[automation.raw_sensor(settings)],
        schedules=automation.schedules(settings),
        resources={"creatorsim": resource},
        executor=dg.in_process_executor,  # a process per step would repeat slow imports
    )
