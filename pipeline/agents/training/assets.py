"""The adapters and distilled agents that scenarios name."""

from collections.abc import Collection

import dagster as dg

from pipeline.agents.training.stage import STAGE
from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.storage.project import Project


def used_tables(project: Project, filled: Collection[str]) -> dict[str, bool]:
    settings = project.settings
    return {
        "models.adapters": bool(settings.adapters),
        "models.distilled": bool(settings.lessons()),
    }


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @dg.multi_asset(
        specs=lineage.specs(STAGE), check_specs=[lineage.gate(STAGE)], group_name="training"
    )
    def trained_agents(
        context: dg.AssetExecutionContext, creatorsim: CreatorsimResource
    ) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [trained_agents]
