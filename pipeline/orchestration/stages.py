"""The stages of the graph, as one step each: a gate stands between steps, never inside one."""

from collections.abc import Iterator
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from pipeline.orchestration.estimate.limits import require_sound_limits
from pipeline.orchestration.estimate.preflight import preflight
from pipeline.orchestration.graph import FIRST, STAGES, Stage, inputs_of, upstream_of
from pipeline.orchestration.instance import is_own
from pipeline.orchestration.metadata import check_result, describe, key_of, materialised, spec_of
from pipeline.orchestration.partitions import SIMULATIONS
from pipeline.orchestration.receipts import GateError, run_stage, status_of
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.versions import Versions, note_reported
from pipeline.settings.model import Settings
from pipeline.storage.dbt import models
from pipeline.storage.project import Project
from pipeline.storage.tables import Table, tables, tables_of

COLLECTED = dg.AssetKey(["raw", "youtube_api"])
IDLE = "Nothing in raw/ or the settings calls for this stage."
NO_CHANNELS = "No channels are set under [collect]."


def stage_assets(stage: Stage, settings: Settings, version: str) -> dg.AssetsDefinition:
    written = tables_of(stage.name)
    gate = dg.AssetCheckSpec(
        f"{stage.name}_gate",
        asset=key_of(stage.gate_on),
        description=f"The Great Expectations suite on all tables of the {stage.name} stage.",
        blocking=True,
    )
    lineage = _lineage(stage, settings, written)

    @dg.multi_asset(
        name=f"creatorsim_{stage.name}",
        specs=[spec_of(table, lineage[table.name], version) for table in written],
        check_specs=[gate],
    )
    def assets(context: dg.AssetExecutionContext, creatorsim: CreatorsimResource) -> Iterator[Any]:
        # Held open, since each connection to a closed database reads its catalog anew.
        with creatorsim.working(context) as project, project.database() as connection:
            built_from = Versions(project).of(stage.name)  # these definitions may be older
            begin_step(context, project, stage, may_ask=stage.name != "simulate")
            try:
                checks = run_stage(project, stage.name)
            except GateError as error:
                yield check_result(gate, error.checks)
                raise
            receipt = status_of(project).passed.get(stage.name)
            described = {
                table.name: describe(project, connection, table) if receipt else {"note": IDLE}
                for table in written
            }
        # Dagster wants an asset's parents in the same step reported before it.
        for name in TopologicalSorter(lineage).static_order():
            if name in described:
                yield materialised(key_of(name), described[name], built_from, receipt or "idle")
        yield check_result(gate, checks)
        if is_own(context.instance, project.folder):
            note_reported(project.folder, stage.name, built_from)

    return assets


def begin_step(
    context: dg.AssetExecutionContext, project: Project, stage: Stage, *, may_ask: bool = True
) -> None:
    settings, selected = project.settings, context.run.asset_selection
    if is_own(context.instance, project.folder):
        note_reported(project.folder, stage.name, "")
    if stage.name == FIRST:
        require_sound_limits(settings)
        _report_no_collection(context.instance, project)
    # The first stage of a run that may ask a model does the estimate for those after it too.
    asking = (STAGES[name] for name in upstream_of(stage.name, settings))
    earlier = [key_of(other.gate_on) for other in asking if other.asks_model(settings)]
    is_first = not any(selected is None or key in selected for key in earlier)
    if may_ask and is_first and stage.asks_model(settings):
        now = status_of(project)
        if stage.name not in now.idle:
            now.require_inputs(stage.name)
            # A panel's people may be asked before the sample, and so the runs, are known.
            will_simulate = now.is_ready("profiles") and (
                selected is None or SIMULATIONS in selected
            )
            preflight(project, will_simulate=will_simulate, stage=stage.name)


def _report_no_collection(instance: dg.DagsterInstance, project: Project) -> None:
    """Or the collector would show as missing, in a folder that has no use for it."""
    if not (
        project.settings.collect.channels or instance.get_latest_materialization_event(COLLECTED)
    ):
        event = dg.AssetMaterialization(COLLECTED, metadata={"note": NO_CHANNELS})
        instance.report_runless_asset_event(event)


def _lineage(stage: Stage, settings: Settings, written: list[Table]) -> dict[str, list[str]]:
    """What each table is made from. Dagster orders the steps by this, so it covers every input."""
    gated = {source: STAGES[source].gate_on for source in inputs_of(stage.name, settings)}
    unread = {table.name for name in stage.unread_inputs(settings) for table in tables_of(name)}
    lineage = {}
    for table in written:
        declared = gated.values() if table.reads is None else table.reads
        lineage[table.name] = sorted(
            set(_parents(table.name) if table.model else declared) - unread
        )
    read = {name for names in lineage.values() for name in names}
    if stage.name != "simulate":  # whose runs stand between it and its inputs
        covered = {tables()[name].stage for name in read & tables().keys()}
        lineage[stage.gate_on] += [table for name, table in gated.items() if name not in covered]
    return lineage


def _parents(model: str) -> set[str]:
    """The published tables that a dbt model reads, through any private ones."""
    found = set[str]()
    for name in models()[model]["reads"]:
        found |= {name} if name in tables() else _parents(name) if name in models() else set()
    return found
