"""The published warehouse and report, and the check on their freshness."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from pipeline.defs.alerts import alert_on_changed_verdicts
from pipeline.defs.metadata import data_label, key_of, markdown_table
from pipeline.defs.resources import CreatorsimResource
from pipeline.defs.watch import staleness
from pipeline.stages.graph import LAST, STAGES
from pipeline.stages.publish import publish
from pipeline.storage.database import connect, records

WAREHOUSE = dg.AssetKey("warehouse")
REPORT = dg.AssetKey("report")


class PublishConfig(dg.Config):
    until: str = LAST  # the last stage that must have passed


@dg.multi_asset(
    name="creatorsim_publish",
    specs=[
        dg.AssetSpec(
            WAREHOUSE,
            description="warehouse.duckdb: every table that passed its gate, swapped in whole.",
            group_name="publish",
            kinds={"duckdb"},
            deps=[key_of(stage.gate_on) for stage in STAGES.values()],
        ),
        dg.AssetSpec(
            REPORT,
            description="report.html: the findings and charts, in one file; and paper/.",
            group_name="publish",
            deps=[WAREHOUSE],
        ),
    ],
)
def publication(
    context: dg.AssetExecutionContext, config: PublishConfig, creatorsim: CreatorsimResource
) -> Iterator[Any]:
    with creatorsim.working(context) as project:
        publish(project, config.until)
        alert_on_changed_verdicts(project.folder)
        with connect(project.folder.warehouse, read_only=True) as connection:
            sizes = records(
                connection,
                "select schema_name || '.' || table_name as name, estimated_size as rows "
                "from duckdb_tables() order by name",
            )
    for key, path, more in (
        (WAREHOUSE, project.folder.warehouse, {"tables": markdown_table(sizes)}),
        (REPORT, project.folder.report, {}),
    ):
        metadata: dict[str, Any] = {
            "data": data_label(project),
            "path": dg.MetadataValue.path(path),
            **more,
        }
        yield dg.MaterializeResult(asset_key=key, metadata=metadata)


@dg.asset_check(
    asset=WAREHOUSE,
    description="The warehouse holds what is in raw/, and is younger than stale_after_hours.",
)
def is_fresh(creatorsim: CreatorsimResource) -> dg.AssetCheckResult:
    reason = staleness(creatorsim.open())
    return dg.AssetCheckResult(
        passed=reason is None, severity=dg.AssetCheckSeverity.WARN, description=reason
    )
