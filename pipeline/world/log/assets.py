"""What an impression log measures."""

import dagster as dg

from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.world.log.stage import STAGE


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @dg.multi_asset(
        specs=lineage.specs(STAGE), check_specs=[lineage.gate(STAGE)], group_name="world"
    )
    def impression_log_fit(
        context: dg.AssetExecutionContext, creatorsim: CreatorsimResource
    ) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [impression_log_fit]
