"""Small_YouTube, in dbt, and videos' vectors."""

from collections.abc import Collection

import dagster as dg

from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.sample.stage import STAGE
from pipeline.storage.project import Project


def used_tables(project: Project, filled: Collection[str]) -> dict[str, bool]:
    has_vectors = project.settings.content.model or "models.item_vectors" in filled
    return {"models.item_vectors": bool(has_vectors)}


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @lineage.dbt_assets(STAGE, select="tag:sample", group_name="sample")
    def small_youtube(context: dg.AssetExecutionContext, creatorsim: CreatorsimResource) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [small_youtube]
