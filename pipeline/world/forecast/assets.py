"""The forecast of who will upload again."""

import dagster as dg

from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.world.forecast.stage import STAGE


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @dg.multi_asset(
        specs=lineage.specs(STAGE), check_specs=[lineage.gate(STAGE)], group_name="forecast"
    )
    def upload_forecast(
        context: dg.AssetExecutionContext, creatorsim: CreatorsimResource
    ) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [upload_forecast]
