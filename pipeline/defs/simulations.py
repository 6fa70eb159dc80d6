"""The simulation runs: a partition for each scenario and seed."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import dagster as dg

from pipeline.defs.alerts import alert_on_failed_runs
from pipeline.defs.metadata import check_result, data_label, key_of, markdown_table
from pipeline.defs.resources import CreatorsimResource
from pipeline.defs.stages import IDLE, SIMULATIONS
from pipeline.quality.checks import Check, failures
from pipeline.runs.making import RunOutcome
from pipeline.settings.model import Settings
from pipeline.stages.graph import STAGES
from pipeline.stages.receipts import make_runs
from pipeline.storage.tables import tables_of

_MADE_FROM = [
    *("small_youtube.interactions", "small_youtube.replies"),
    *("profiles.by_model", "profiles.viewers", "profiles.expert_notes"),
    *(table.name for source in STAGES["simulate"].inputs for table in tables_of(source)),
]
_GATE = dg.AssetCheckSpec(
    "run_gate",
    asset=SIMULATIONS,
    description="The Great Expectations suite on each run. A run that fails it is discarded.",
    blocking=True,
)


def simulations_asset(settings: Settings) -> dg.AssetsDefinition:
    # A note for us, which users cannot act on.
    warnings.filterwarnings("ignore", ".*`backfill_policy`", dg.BetaWarning)
    keys = list(settings.partitions())

    @dg.asset(
        key=SIMULATIONS,
        description="One simulation run for each scenario and seed, as Parquet files.",
        group_name="simulate",
        kinds={"python", "parquet"},
        deps=map(key_of, _MADE_FROM),
        partitions_def=dg.StaticPartitionsDefinition(keys) if keys else None,
        backfill_policy=dg.BackfillPolicy.single_run() if keys else None,
        check_specs=[_GATE],
    )
    def simulations(
        context: dg.AssetExecutionContext, creatorsim: CreatorsimResource
    ) -> Iterator[Any]:
        with creatorsim.working(context) as project:
            # Scenarios may have been added since these definitions were loaded with none.
            outcomes = make_runs(project, context.partition_keys if keys else None)
            alert_on_failed_runs(project.folder.root, outcomes)
        rows = [
            {"partition": o.partition, "run_id": o.run_id, "outcome": _in_a_word(o)}
            for o in outcomes
        ]
        yield dg.MaterializeResult(
            metadata={"data": data_label(project), "runs": markdown_table(rows) if rows else IDLE}
        )
        yield check_result(_GATE, [check for o in outcomes for check in _as_warnings(o)])

    return simulations


def all_partitions(settings: Settings) -> dict[str, str]:
    """The tags that make one Dagster run cover every scenario and seed."""
    if not (keys := list(settings.partitions())):
        return {}
    return {
        "dagster/asset_partition_range_start": keys[0],
        "dagster/asset_partition_range_end": keys[-1],
    }


def _in_a_word(outcome: RunOutcome) -> str:
    return "failed" if failures(outcome.checks) else "reused" if outcome.was_reused else "made"


def _as_warnings(outcome: RunOutcome) -> list[Check]:
    """The failed run is already discarded; an error here would hold back the sound ones too."""
    return [
        replace(
            check,
            name=f"{outcome.partition}: {check.name}",
            severity="warning",
            message=check.message and f"{outcome.partition}: {check.message}",
        )
        for check in outcome.checks
    ]
