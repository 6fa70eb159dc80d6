"""The simulation runs: a partition for each scenario and seed."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import dagster as dg

from pipeline.gates.check import Check, failures
from pipeline.orchestration.alerts import alert_on_failed_runs
from pipeline.orchestration.graph import STAGES
from pipeline.orchestration.metadata import CODE_VERSION, check_result, data_label, key_of
from pipeline.orchestration.partitions import (
    FAILED,
    SIMULATIONS,
    VERSION,
    is_sound,
    show_failures,
    shown,
)
from pipeline.orchestration.receipts import make_runs
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.stages import IDLE, begin_step
from pipeline.orchestration.versions import Versions
from pipeline.simulation.runs.making import RunOutcome
from pipeline.storage.project import Project
from pipeline.storage.tables import tables_of

_MADE_FROM = [
    *("small_youtube.interactions", "small_youtube.replies"),
    *("profiles.by_model", "profiles.viewers", "profiles.expert_notes"),
    *(table.name for source in STAGES["simulate"].inputs for table in tables_of(source)),
]
_GATE = dg.AssetCheckSpec(
    "run_gate",
    asset=SIMULATIONS,
    description="The Great Expectations suite on each run. A run that fails it is left out.",
    blocking=True,
)
_CODE = "1"  # each partition has a version of its own; see pipeline.orchestration.partitions
_DATA_VERSION = "dagster/data_version"
_MOST_FAILURES = 50


def simulations_asset(keys: Sequence[str]) -> dg.AssetsDefinition:
    # A note for us, which users cannot act on.
    warnings.filterwarnings("ignore", ".*`backfill_policy`", dg.BetaWarning)

    @dg.asset(
        key=SIMULATIONS,
        description="One simulation run for each scenario and seed, as Parquet files.",
        group_name="simulate",
        kinds={"python", "parquet"},
        deps=map(key_of, _MADE_FROM),
        partitions_def=dg.StaticPartitionsDefinition(list(keys)) if keys else None,
        backfill_policy=dg.BackfillPolicy.single_run() if keys else None,
        code_version=_CODE,
        check_specs=[_GATE],
    )
    def simulations(
        context: dg.AssetExecutionContext, creatorsim: CreatorsimResource
    ) -> Iterator[Any]:
        """A run that names no partition makes all that the settings now ask for."""
        is_chosen = context.has_partition_key or context.has_partition_key_range
        with creatorsim.working(context) as project, project.database():
            begin_step(context, project, STAGES["simulate"], may_ask=not is_chosen)
            outcomes = make_runs(project, context.partition_keys if is_chosen else None)
            alert_on_failed_runs(project.folder.root, outcomes)
            versions = Versions(project).of_runs()
            own = [o for o in outcomes if o.partition in versions]  # an A/B test has no partition
            before = {} if is_chosen else shown(context.instance)
            figures = {
                outcome.partition: _figures(project, outcome, versions[outcome.partition])
                for outcome in own
                if is_chosen or _is_news(outcome, versions, before)
            }
        provenance = _provenance(context.instance)
        for partition, metadata in figures.items():
            if is_chosen:
                context.add_asset_metadata(metadata, SIMULATIONS, partition)
            else:
                tags = provenance | {_DATA_VERSION: metadata["run_id"]}
                event = dg.AssetMaterialization(SIMULATIONS, None, metadata, partition, tags)
                context.log_event(event)
        summary = {} if is_chosen else _counts(outcomes)
        yield dg.MaterializeResult(metadata={"data": data_label(project)} | summary)
        reasons = {o.partition: str(f[0].message) for o in own if (f := failures(o.checks))}
        show_failures(context.instance, list(project.settings.partitions()), reasons)
        yield check_result(_GATE, _as_warnings(outcomes))

    return simulations


def _is_news(
    outcome: RunOutcome, versions: dict[str, str], before: dict[str, dg.AssetMaterialization]
) -> bool:
    if failures(outcome.checks):
        return False
    last = before.get(outcome.partition)
    return not (outcome.was_reused and last and is_sound(last, versions[outcome.partition]))


def _figures(project: Project, outcome: RunOutcome, version: str) -> dict[str, Any]:
    failed = failures(outcome.checks)
    own = {FAILED: failed[0].message} if failed else project.runs.totals(outcome.run_id)
    return own | {"run_id": outcome.run_id, VERSION: version}


def _provenance(instance: dg.DagsterInstance) -> dict[str, str]:
    """The tags that Dagster gives the partitions of a run that names them."""
    tags = {CODE_VERSION: _CODE}
    for parent in instance.get_asset_records(list(map(key_of, _MADE_FROM))):
        last = parent.asset_entry.last_materialization_record
        if last and (event := last.asset_materialization):
            name = event.asset_key.to_user_string()
            tags[f"dagster/input_data_version/{name}"] = (event.tags or {}).get(_DATA_VERSION, "")
            tags[f"dagster/input_event_pointer/{name}"] = str(last.storage_id)
    return tags


def _counts(outcomes: Sequence[RunOutcome]) -> dict[str, Any]:
    failed = sum(bool(failures(outcome.checks)) for outcome in outcomes)
    reused = sum(o.was_reused and not failures(o.checks) for o in outcomes)
    made = len(outcomes) - failed - reused
    return {"made": made, "reused": reused, "failed": failed} if outcomes else {"note": IDLE}


def _as_warnings(outcomes: Sequence[RunOutcome]) -> list[Check]:
    """A failed run is already left out; an error here would hold back the sound ones too."""
    failed = [
        replace(check, severity="warning", message=f"{outcome.partition}: {check.message}")
        for severity in ("error", "warning")
        for outcome in outcomes
        for check in failures(outcome.checks, severity)
    ]
    names = dict.fromkeys(check.name for outcome in outcomes for check in outcome.checks)
    broken = {check.name for check in failed}
    return failed[:_MOST_FAILURES] + [Check(n, "warning", True) for n in names if n not in broken]
