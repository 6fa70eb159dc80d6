"""The collector's files, and the clean tables that all raw files become."""

from collections.abc import Collection
from dataclasses import asdict

import dagster as dg

from pipeline.ingest.stage import STAGE
from pipeline.orchestration.lineage import COLLECTED, Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.orchestration.watch import COLLECTED_FILES
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.project import Project


@dg.asset(
    key=COLLECTED,
    description="Files that the YouTube Data API collector adds to raw/.",
    group_name="raw",
    kinds={"python"},
)
def collected(
    context: dg.AssetExecutionContext, creatorsim: CreatorsimResource
) -> dg.MaterializeResult[None]:
    from pipeline.ingest.collector.stage import collect  # slow to import

    with creatorsim.working(context) as project:
        summary = collect(project)
        files = [file for file in project.raw_files() if file.path.startswith(COLLECTED_FILES)]
    return dg.MaterializeResult(
        metadata=asdict(summary) | {"files": len(summary.files)},
        data_version=dg.DataVersion(fingerprint(files)),
    )


def used_tables(project: Project, filled: Collection[str]) -> dict[str, bool]:
    return {
        "clean.impressions": "clean.impressions" in filled,
        "ops.failed_files": False,  # it has rows only when the gate fails
        "panel.respondents": bool({"panel.questions", "panel.interviews"} & {*filled}),
        "panel.questions": "panel.questions" in filled,
        "panel.answers": "panel.questions" in filled,
        "panel.interviews": "panel.interviews" in filled,
    }


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @dg.multi_asset(specs=lineage.specs(STAGE), check_specs=[lineage.gate(STAGE)], group_name="raw")
    def clean_tables(context: dg.AssetExecutionContext, creatorsim: CreatorsimResource) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [collected, clean_tables] if lineage.collects else [clean_tables]
