"""All definitions for one data folder, from the `assets.py` of each subject."""

from importlib import import_module
from pathlib import Path

import dagster as dg

from pipeline.orchestration.automation import automation
from pipeline.orchestration.graph import STAGES
from pipeline.orchestration.lineage import Lineage, expected_tables
from pipeline.orchestration.registry import SUBJECTS
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.report import assets as report
from pipeline.storage.project import Project


def build_definitions(data: Path, config: Path | None = None) -> dg.Definitions:
    """Read the settings, which decide the assets and partitions. Write nothing to the folder."""
    project = Project.open(data, config)
    modules = {
        stage: import_module(f"{subject}.assets")
        for stage, subject in zip(STAGES, SUBJECTS, strict=True)
    }
    filled = expected_tables(project)
    unused = {
        table
        for module in (*modules.values(), report)
        if hasattr(module, "used_tables")
        for table, is_used in module.used_tables(project, filled).items()
        if not is_used
    }
    lineage = Lineage(project, unused)
    assets = [asset for stage in lineage.stages for asset in modules[stage].assets(lineage)]
    assets += report.assets(lineage)
    resource = CreatorsimResource(
        data=str(data.expanduser().resolve()),
        config=str(config.resolve()) if config else None,
        listed_stages=lineage.stages,
    )
    return dg.Definitions.merge(
        dg.Definitions(
            assets=assets,
            asset_checks=[report.is_fresh],
            resources={"creatorsim": resource},
            executor=dg.in_process_executor,  # a process per step would repeat slow imports
        ),
        automation(project, {key for asset in assets for key in asset.keys}),
    )
