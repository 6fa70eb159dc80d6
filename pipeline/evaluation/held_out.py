"""The evaluation tables that take fitting a model, and so are not in dbt."""

import json
from typing import Any

from pipeline.agents.viewers.distilled import ViewerFit
from pipeline.agents.viewers.llm import LlmViewer
from pipeline.evaluation.kept_scores import keeping_scores
from pipeline.evaluation.offline import score_rankers
from pipeline.evaluation.validation.creators import score_next_genre
from pipeline.evaluation.validation.viewers import (
    llm_viewer_calls,
    score_distilled,
    score_llm_viewer,
    score_viewers,
)
from pipeline.llm.client import open_model
from pipeline.progress import Progress
from pipeline.sample.creator_records import load_creator_records
from pipeline.sample.loading import load_sample
from pipeline.settings.model import Settings
from pipeline.settings.scenario import Scenario
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import Connection, records
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows


def validate_against_real_data(project: Project, connection: Connection) -> None:
    sample, keep = load_sample(connection), keeping_scores(connection)
    with one_thread("blas"):
        next_genre = keep("next genre", lambda: score_next_genre(sample))
        store_rows(connection, "eval.next_genre", next_genre)
        rows = keep("viewers", lambda: score_viewers(sample))
        for fit in records(connection, "from models.distilled where role = 'viewer'"):
            scored = score_distilled(sample, ViewerFit.from_dict(json.loads(fit["parameters"])))
            rows += [row | {"model": fit["model"], "scenario": fit["teacher"]} for row in scored]
        for name, scenario in llm_viewer_scenarios(project.settings).items():
            known = {"model": scenario.llm.label, "scenario": name}
            rows += [row | known for row in _score_llm(project, sample, name)]
        runs = records(connection, "from sim.runs where is_current and status = 'finished'")
        finished = {run["scenario"] for run in runs}
        creators = load_creator_records(connection, project.settings.backtest.cutoff)
        offline = score_rankers(project, sample, finished, creators, keep)
    store_rows(connection, "eval.offline", offline)
    store_rows(connection, "eval.viewer_alignment", rows)


def llm_viewer_scenarios(settings: Settings) -> dict[str, Scenario]:
    """The first scenario with each kind of LLM viewer."""
    kinds: dict[str, str] = {}
    for name, scenario in settings.scenarios.items():
        if scenario.viewer == "llm" and settings.evaluation.llm_viewers:
            kinds.setdefault(
                f"{scenario.llm.label} {scenario.viewer_options} {scenario.prompts}", name
            )
    return {name: settings.scenarios[name] for name in kinds.values()}


def alignment_calls(settings: Settings, sample: Sample, scenario: Scenario) -> int:
    options = LlmViewer.Options(**scenario.viewer_options)
    return llm_viewer_calls(sample, options, settings.evaluation.llm_viewers)


def _score_llm(project: Project, sample: Sample, name: str) -> list[dict[str, Any]]:
    scenario, wording = project.settings.scenarios[name], project.wording_of(name)
    calls = alignment_calls(project.settings, sample, scenario)
    progress = Progress("viewer alignment", calls, "slates")
    model = open_model(
        scenario.llm, project.calls, invocation=project.invocation, progress=progress.advance
    )
    options = LlmViewer.Options(**scenario.viewer_options)
    return score_llm_viewer(
        sample, model, options, project.settings.evaluation.llm_viewers, wording
    )
