"""Agents that stand for single people, and their scores."""

import dagster as dg

from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.people.stage import STAGE


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @lineage.dbt_assets(STAGE, select="tag:person_scores tag:group_scores", group_name="people")
    def individual_predictions(
        context: dg.AssetExecutionContext, creatorsim: CreatorsimResource
    ) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [individual_predictions]
