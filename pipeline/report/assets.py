"""The published warehouse and report, and the check on their freshness."""

import os
from collections.abc import Collection
from typing import Any

import dagster as dg

from pipeline.errors import CreatorsimError
from pipeline.llm.local_install import models_in_use
from pipeline.llm.settings import NO_MODEL
from pipeline.orchestration.alerts import alert_on_changed_verdicts
from pipeline.orchestration.graph import LAST, stages_until
from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.metadata import (
    data_label,
    markdown_table,
    name_of,
    verdicts,
)
from pipeline.orchestration.publish import publish
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, build_unlisted
from pipeline.orchestration.watch import staleness
from pipeline.storage.database import connect, records, scalar
from pipeline.storage.project import Project
from pipeline.storage.tables import PUBLISH

WAREHOUSE = dg.AssetKey("warehouse")
REPORT = dg.AssetKey("report")
REPORT_URL = "CREATORSIM_REPORT_URL"  # a variable that `creatorsim ui` sets

_SIZES = """
    select schema_name || '.' || table_name as name, estimated_size as rows
    from duckdb_tables() order by name
"""


class PublishConfig(dg.Config):
    until: str = LAST  # the last stage that must have passed


def used_tables(project: Project, filled: Collection[str]) -> dict[str, bool]:
    return {
        "ops.llm_calls": any(llm.model != NO_MODEL for llm in models_in_use(project.settings)),
        "ops.exports": project.folder.export_log.exists(),
        "history.versions": bool(project.settings.scenarios),
    }


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    url = os.environ.get(REPORT_URL)
    specs = [
        dg.AssetSpec(
            WAREHOUSE,
            description="warehouse.duckdb: every table that passed its gate, swapped in whole.",
            deps=map(lineage.gate_key, lineage.stages),  # all, since `--until` may select few
            kinds={"duckdb"},
        ),
        dg.AssetSpec(
            REPORT,
            description=(f"**[Open the report]({url})**\n\n" if url else "")
            + "report.html: the findings and charts, in one file; and paper/.",
            deps=[WAREHOUSE],
        ),
        *lineage.publication_specs(WAREHOUSE),
    ]
    deps = {spec.key: [dep.asset_key for dep in spec.deps] for spec in specs}
    version = lineage.code_version(PUBLISH, deps)

    @dg.multi_asset(
        specs=[
            spec.replace_attributes(
                code_version=version,
                group_name="report" if spec.key in (WAREHOUSE, REPORT) else "records",
            )
            for spec in specs
        ]
    )
    def publication(
        context: dg.AssetExecutionContext, config: PublishConfig, creatorsim: CreatorsimResource
    ) -> Results:
        with creatorsim.working(context) as project, project.database():
            stages, folder = stages_until(config.until, project.settings), project.folder
            build_unlisted(context, creatorsim, project, stages)
            version = dg.DataVersion(publish(project, config.until))
            alert_on_changed_verdicts(folder)
            with connect(folder.warehouse, read_only=True) as connection:
                sizes = records(connection, _SIZES)
                is_evaluated = scalar(connection, "select last_stage = ? from ops.status", LAST)
                found = verdicts(connection) if is_evaluated else {}
        if found:  # the list of runs shows tags
            context.instance.add_run_tags(context.run.run_id, {"verdict": found["verdict"]})
        rows = {size["name"]: size["rows"] for size in sizes} | {"ops.status": 1}  # a view
        described: dict[dg.AssetKey, dict[str, Any]] = {
            WAREHOUSE: {
                "path": dg.MetadataValue.path(folder.warehouse),
                "tables": markdown_table(sizes),
            },
            REPORT: found | {"path": dg.MetadataValue.path(folder.report)},
        }
        for key in (spec.key for spec in specs):
            metadata = described.get(key, {"dagster/row_count": rows.get(name_of(key), 0)})
            yield dg.MaterializeResult(
                asset_key=key,
                metadata=metadata | {"data": data_label(project)},
                data_version=version,
            )

    return [publication]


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
