"""Small_YouTube, in dbt, and videos' vectors."""

import dagster as dg

from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.sample.stage import STAGE


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @lineage.dbt_assets(STAGE, select="tag:sample", group_name="sample")
    def small_youtube(context: dg.AssetExecutionContext, creatorsim: CreatorsimResource) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [small_youtube]
