"""The gated stages, as one step each: a gate stands between steps, never inside one."""

from collections.abc import Callable, Iterator, Sequence, Set
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from pipeline.defs.metadata import check_result, describe, key_of, spec_of
from pipeline.defs.resources import CreatorsimResource
from pipeline.estimate.limits import require_sound_limits
from pipeline.estimate.preflight import preflight
from pipeline.project.project import Project
from pipeline.quality.checks import Check
from pipeline.stages.clean import clean
from pipeline.stages.evaluate import evaluate
from pipeline.stages.individuals import individuals
from pipeline.stages.models import models
from pipeline.stages.profiles import profiles
from pipeline.stages.receipts import INDIVIDUALS, GateError, is_idle
from pipeline.stages.sample import sample
from pipeline.stages.simulate import gather
from pipeline.storage.tables import Table, tables

COLLECTED = dg.AssetKey(["raw", "youtube_api"])
SIMULATIONS = dg.AssetKey(["sim", "simulations"])
IDLE = "Nothing in raw/ or the settings calls for this stage."


def _stage_assets(
    stage: str,
    run: Callable[[Project], list[Check]],
    *,
    gate_on: str,
    deps: Sequence[dg.AssetKey] = (),
) -> dg.AssetsDefinition:
    written = [table for table in tables().values() if table.stage == stage]
    gate = dg.AssetCheckSpec(
        f"{stage}_gate",
        asset=key_of(gate_on),
        description=f"The Great Expectations suite on all tables of the {stage} stage.",
        blocking=True,
    )

    @dg.multi_asset(
        name=f"creatorsim_{stage}",
        specs=[spec_of(t, stage, deps) for t in written],
        check_specs=[gate],
    )
    def assets(context: dg.AssetExecutionContext, creatorsim: CreatorsimResource) -> Iterator[Any]:
        with creatorsim.working(context) as project:
            if stage != "clean" and is_idle(project, stage):
                checks = []
                described = {t.name: {"note": IDLE} for t in written}
            else:
                _prepare(project, stage, context.run.asset_selection)
                try:
                    checks = run(project)
                except GateError as error:
                    yield check_result(gate, error.checks)
                    raise
                described = _describe(project, written)
        for key in _in_order(assets):
            yield dg.MaterializeResult(asset_key=key, metadata=described[".".join(key.path)])
        yield check_result(gate, checks)

    return assets


def _prepare(project: Project, stage: str, selected: Set[dg.AssetKey] | None) -> None:
    if stage == "clean":
        require_sound_limits(project.settings)
    elif stage == "profiles" or (stage == INDIVIDUALS and project.settings.asks_about_individuals):
        will_simulate = selected is None or SIMULATIONS in selected
        preflight(project, will_simulate=will_simulate, stage=stage)


def _describe(project: Project, written: Sequence[Table]) -> dict[str, dict[str, Any]]:
    with project.database() as connection:
        return {table.name: describe(project, connection, table) for table in written}


def _in_order(assets: dg.AssetsDefinition) -> list[dg.AssetKey]:
    """Dagster wants an asset's parents in the same step reported before it."""
    order = TopologicalSorter({key: sorted(assets.asset_deps[key]) for key in sorted(assets.keys)})
    return [key for key in order.static_order() if key in assets.keys]


STAGE_ASSETS = [
    _stage_assets("clean", clean, gate_on="clean.comments", deps=[COLLECTED]),
    _stage_assets("sample", sample, gate_on="small_youtube.interactions"),
    _stage_assets(
        "profiles",
        profiles,
        gate_on="profiles.creators",
        deps=[key_of("small_youtube.creators"), key_of("small_youtube.items")],
    ),
    _stage_assets(
        INDIVIDUALS,
        individuals,
        gate_on="eval.individual_fidelity",
        deps=[key_of("panel.answers"), key_of("small_youtube.interactions")],
    ),
    _stage_assets("models", models, gate_on="models.distilled", deps=[key_of("profiles.by_model")]),
    _stage_assets("simulate", gather, gate_on="sim.runs", deps=[SIMULATIONS]),
    _stage_assets(
        "evaluate",
        evaluate,
        gate_on="eval.long_term",
        deps=[key_of("small_youtube.interactions"), key_of("models.distilled")],
    ),
]
