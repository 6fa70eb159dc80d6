"""The collector, as an asset."""

from dataclasses import asdict

import dagster as dg

from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.stages import COLLECTED, NO_CHANNELS

# As Dagster sees an asset that it knows nothing of. It is the files in raw/ that outdate cleaning.
_UNVERSIONED = dg.DataVersion("INITIAL")


@dg.asset(
    key=COLLECTED,
    description="Files that the YouTube Data API collector adds to raw/, if channels are set.",
    group_name="collect",
    kinds={"python"},
)
def collected(
    context: dg.AssetExecutionContext, creatorsim: CreatorsimResource
) -> dg.MaterializeResult[None]:
    from pipeline.ingest.collector.stage import collect  # slow to import

    with creatorsim.working(context) as project:
        if project.folder.is_demo or not project.settings.collect.channels:
            return dg.MaterializeResult(metadata={"note": NO_CHANNELS}, data_version=_UNVERSIONED)
        summary = collect(project)
    metadata = asdict(summary) | {"files": len(summary.files)}
    return dg.MaterializeResult(metadata=metadata, data_version=_UNVERSIONED)
