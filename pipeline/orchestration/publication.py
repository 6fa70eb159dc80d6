"""The published warehouse and report, and the check on their freshness."""

import os
from collections.abc import Iterator
from typing import Any

import dagster as dg

from pipeline.errors import CreatorsimError
from pipeline.orchestration.alerts import alert_on_changed_verdicts
from pipeline.orchestration.graph import LAST, STAGES
from pipeline.orchestration.metadata import (
    data_label,
    key_of,
    markdown_table,
    materialised,
    spec_of,
    verdicts,
)
from pipeline.orchestration.publish import publish
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.versions import Versions
from pipeline.orchestration.watch import staleness
from pipeline.storage.database import connect, records, scalar
from pipeline.storage.tables import PUBLISH, tables_of

WAREHOUSE = dg.AssetKey("warehouse")
REPORT = dg.AssetKey("report")
PUBLISHING = "creatorsim_publish"  # the step's name
REPORT_URL = "CREATORSIM_REPORT_URL"  # a variable that `creatorsim ui` sets

_SIZES = """
    select schema_name || '.' || table_name as name, estimated_size as rows
    from duckdb_tables() order by name
"""


class PublishConfig(dg.Config):
    until: str = LAST  # the last stage that must have passed


def publication(version: str) -> dg.AssetsDefinition:
    url, logs = os.environ.get(REPORT_URL), tables_of(PUBLISH)
    specs = [
        dg.AssetSpec(
            WAREHOUSE,
            description="warehouse.duckdb: every table that passed its gate, swapped in whole.",
            group_name=PUBLISH,
            kinds={"duckdb"},
            deps=[key_of(stage.gate_on) for stage in STAGES.values()],
            code_version=version,
        ),
        dg.AssetSpec(
            REPORT,
            description=(f"**[Open the report]({url})**\n\n" if url else "")
            + "report.html: the findings and charts, in one file; and paper/.",
            group_name=PUBLISH,
            deps=[WAREHOUSE],
            code_version=version,
        ),
        *(spec_of(table, ["warehouse", *(table.reads or ())], version) for table in logs),
    ]

    @dg.multi_asset(name=PUBLISHING, specs=specs)
    def assets(
        context: dg.AssetExecutionContext, config: PublishConfig, creatorsim: CreatorsimResource
    ) -> Iterator[Any]:
        with creatorsim.working(context) as project, project.database():
            key, built_from = publish(project, config.until), Versions(project).of(PUBLISH)
            alert_on_changed_verdicts(project.folder)
            folder, label = project.folder, {"data": data_label(project)}
            with connect(folder.warehouse, read_only=True) as connection:
                sizes = records(connection, _SIZES)
                is_evaluated = scalar(connection, "select last_stage = ? from ops.status", LAST)
                found = verdicts(connection) if is_evaluated else {}
        path, rows = dg.MetadataValue.path, {size["name"]: size["rows"] for size in sizes}
        described: dict[dg.AssetKey, dict[str, Any]] = {
            WAREHOUSE: {"path": path(folder.warehouse), "tables": markdown_table(sizes)},
            REPORT: found | {"path": path(folder.report)},
            # With no preview, since these hold prompts. The one view has one row.
            **{
                key_of(table.name): {"dagster/row_count": rows.get(table.name, 1)} for table in logs
            },
        }
        for asset, metadata in described.items():
            yield materialised(asset, metadata | label, built_from, key)

    return assets


@dg.asset_check(
    asset=WAREHOUSE,
    description="The warehouse holds what is in raw/, and is younger than stale_after_hours.",
)
def is_fresh(creatorsim: CreatorsimResource) -> dg.AssetCheckResult:
    try:
        reason = staleness(creatorsim.open())
    except CreatorsimError as error:
        reason = str(error)
    return dg.AssetCheckResult(
        passed=reason is None, severity=dg.AssetCheckSeverity.WARN, description=reason
    )
