"""Between profiles and simulation: the adapters and distilled agents that scenarios name."""

import json
import logging
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from pipeline.agents.creators.pace_response import fit_pace_response
from pipeline.agents.training.adapters import tune
from pipeline.agents.viewers.distilled import fit_viewer, score_distilled_viewer
from pipeline.errors import CreatorsimError
from pipeline.evaluation.validation.creators import score_distilled_creator
from pipeline.gates.check import Check
from pipeline.orchestration.declaration import Stage, has_nothing_to_simulate
from pipeline.settings.model import Settings
from pipeline.simulation.creators.choice import Observation, fit_genre_choice, paced_decisions
from pipeline.simulation.engine.replay import replay
from pipeline.simulation.runs import stage as simulate
from pipeline.simulation.runs.making import bring_up_to_date
from pipeline.simulation.runs.plan import PlannedRun, plan_runs, plugin_fingerprints
from pipeline.simulation.runs.revisions import current_revisions
from pipeline.simulation.runs.run_log import load_run_log
from pipeline.simulation.threads import one_thread
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows

_PACE_COLUMNS = ("pace_decisions", "reward_response", "response_low", "response_high")

_log = logging.getLogger(__name__)


def settings_read(settings: Settings) -> object:
    fitted_on = _is_fitting(settings) and simulate.settings_read(settings)
    return [settings.adapters, settings.distillation, fitted_on]


def files_read(project: Project) -> object:
    return plugin_fingerprints(project) if _is_fitting(project.settings) else None


def revisions(project: Project) -> object:
    return current_revisions(project) if _is_fitting(project.settings) else None


def _is_fitting(settings: Settings) -> bool:
    return bool(settings.adapters or settings.lessons())


def build(project: Project) -> list[Check]:
    from pipeline.agents.training.checks import check_models

    settings = project.settings
    settings.require_models()

    def plan() -> dict[str, PlannedRun]:
        with project.database() as connection:
            return plan_runs(connection, project)

    def store(name: str, rows: Iterable[dict[str, Any]]) -> None:
        with project.database() as connection:
            store_rows(connection, name, list(rows))

    store("models.distilled", [])
    store("models.adapters", [])
    runs = plan() if settings.adapters else {}
    store(
        "models.adapters",
        [row for name in settings.adapters for row in tune(project, name, runs)],
    )
    # Planned again, since a teacher may use one of those adapters.
    runs = plan() if settings.lessons() else {}
    store("models.distilled", [_distil(project, *lesson, runs) for lesson in settings.lessons()])
    with project.database() as connection:
        return check_models(connection, settings.distillation.min_agreement)


def _distil(
    project: Project, teacher: str, role: str, runs: dict[str, PlannedRun]
) -> dict[str, Any]:
    """Fit one role to the teacher's first runs, which are made here if they are not finished."""
    fit_seeds = project.settings.distillation.fit_seeds
    taught = {k: run for k, run in runs.items() if run.name == teacher and run.seed < fit_seeds}
    observations, viewer_logs = [], []
    bring_up_to_date(project, taught)
    for partition, run in taught.items():
        if not project.runs.is_finished(run.run_id):
            raise CreatorsimError(
                f"Nothing can be distilled from {partition}, which failed. "
                f"{project.runs.failure(run.run_id)}"
            )
        log = load_run_log(project.runs.folder / run.run_id, run.world.sample)
        decided, viewer_log = replay(run.world, run.seed, log)
        observations += decided
        viewer_logs.append(viewer_log)
    _log.info("models: distilling %ss from %s", role, teacher)
    sample = run.world.sample
    paced: dict[str, Any] = dict.fromkeys(_PACE_COLUMNS)
    with one_thread("blas"):
        if role == "creator":
            parameters = asdict(fit_genre_choice(observations))
            score = score_distilled_creator(observations)
            if (options := run.scenario.creator_options)["pace"]:
                fitted, columns = _distil_pace(observations, options["exposure_weight"])
                parameters, paced = parameters | fitted, paced | columns
        else:
            parameters = asdict(fit_viewer(sample, viewer_logs))
            score = score_distilled_viewer(sample, viewer_logs)
    return (
        score
        | paced
        | {
            "teacher": teacher,
            "role": role,
            "model": run.scenario.llm.model,
            "fit_seeds": len(taught),
            "parameters": json.dumps(parameters),
        }
    )


def _distil_pace(
    observations: list[Observation], exposure_weight: float
) -> tuple[dict[str, Any], dict[str, Any]]:
    """What it adds to the parameters, and to the row."""
    decisions = paced_decisions(observations, exposure_weight)
    if (response := fit_pace_response(decisions)) is None:
        return {}, {"pace_decisions": len(decisions)}
    figures = (len(decisions), response.slope, *response.interval)
    return {"pace": asdict(response)}, dict(zip(_PACE_COLUMNS, figures, strict=True))


STAGE = Stage(
    name="models",
    build=build,
    gate_on="models.distilled",
    inputs=("profiles", "past_tests"),
    settings=settings_read,
    files=files_read,
    state=revisions,
    is_idle=has_nothing_to_simulate,
    asks_model=lambda _: True,
)
