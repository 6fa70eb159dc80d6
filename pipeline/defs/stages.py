"""The stages of the graph, as one step each: a gate stands between steps, never inside one."""

from collections.abc import Iterator
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from pipeline.defs.metadata import check_result, describe, key_of, spec_of
from pipeline.defs.resources import CreatorsimResource
from pipeline.estimate.limits import require_sound_limits
from pipeline.estimate.preflight import preflight
from pipeline.project.project import Project
from pipeline.stages.graph import FIRST, STAGES, Stage
from pipeline.stages.receipts import GateError, run_stage, standing_of
from pipeline.storage.dbt import models
from pipeline.storage.tables import Table, tables, tables_of

COLLECTED = dg.AssetKey(["raw", "youtube_api"])
SIMULATIONS = dg.AssetKey(["sim", "simulations"])
IDLE = "Nothing in raw/ or the settings calls for this stage."


def stage_assets(stage: Stage) -> dg.AssetsDefinition:
    written = tables_of(stage.name)
    gate = dg.AssetCheckSpec(
        f"{stage.name}_gate",
        asset=key_of(stage.gate_on),
        description=f"The Great Expectations suite on all tables of the {stage.name} stage.",
        blocking=True,
    )
    lineage = _lineage(stage, written)

    @dg.multi_asset(
        name=f"creatorsim_{stage.name}",
        specs=[spec_of(table, lineage[table.name]) for table in written],
        check_specs=[gate],
    )
    def assets(context: dg.AssetExecutionContext, creatorsim: CreatorsimResource) -> Iterator[Any]:
        with creatorsim.working(context) as project:
            if stage.name in standing_of(project).idle:
                checks, described = [], {table.name: {"note": IDLE} for table in written}
            else:
                _prepare(context, project, stage)
                try:
                    checks = run_stage(project, stage.name)
                except GateError as error:
                    yield check_result(gate, error.checks)
                    raise
                with project.database() as connection:
                    described = {t.name: describe(project, connection, t) for t in written}
        # Dagster wants an asset's parents in the same step reported before it.
        for name in TopologicalSorter(lineage).static_order():
            if name in described:
                yield dg.MaterializeResult(asset_key=key_of(name), metadata=described[name])
        yield check_result(gate, checks)

    return assets


def _lineage(stage: Stage, written: list[Table]) -> dict[str, list[str]]:
    """What each table is made from. Dagster orders the steps by this, so it covers every input."""
    gated = {source: STAGES[source].gate_on for source in stage.inputs}
    lineage = {}
    for table in written:
        declared = gated.values() if table.reads is None else table.reads
        lineage[table.name] = sorted(_parents(table.name) if table.model else declared)
    read = {name for names in lineage.values() for name in names}
    if stage.name != "simulate":  # whose runs stand between it and its inputs
        covered = {tables()[name].stage for name in read & tables().keys()}
        lineage[stage.gate_on] += [table for name, table in gated.items() if name not in covered]
    return lineage


def _parents(model: str) -> set[str]:
    """The published tables that a dbt model reads, through any private ones."""
    found = set()
    for name in models()[model]["reads"]:
        found |= {name} if name in tables() else _parents(name) if name in models() else set()
    return found


def _prepare(context: dg.AssetExecutionContext, project: Project, stage: Stage) -> None:
    if stage.name == FIRST:
        require_sound_limits(project.settings)
    elif stage.name in ("profiles", "individuals") and stage.asks_model(project.settings):
        selected = context.run.asset_selection
        will_simulate = selected is None or SIMULATIONS in selected
        preflight(project, will_simulate=will_simulate, stage=stage.name)
