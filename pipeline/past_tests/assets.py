"""The changes that stand for candidates known only by a test."""

import dagster as dg

from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.past_tests.stage import STAGE


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @dg.multi_asset(
        specs=lineage.specs(STAGE), check_specs=[lineage.gate(STAGE)], group_name="world"
    )
    def tested_changes(
        context: dg.AssetExecutionContext, creatorsim: CreatorsimResource
    ) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [tested_changes]
