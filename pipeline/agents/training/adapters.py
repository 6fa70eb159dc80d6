"""Trains an adapter by PPO, once for each set of inputs."""

import json
import logging
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any

from pipeline.agents.creators.creagent import CreAgent
from pipeline.simulation.creators.protocol import CreatorPolicy
from pipeline.simulation.engine.events import Step
from pipeline.simulation.runs.job import simulation_of
from pipeline.simulation.runs.plan import PlannedRun
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.folder import move_into_place
from pipeline.storage.project import Project

_ROUNDS = "rounds.json"

_log = logging.getLogger(__name__)


def tune(project: Project, name: str, runs: dict[str, PlannedRun]) -> list[dict[str, Any]]:
    """The adapter's rows of models.adapters."""
    from pipeline.llm.tuning import TUNING_VERSION, train_adapter

    settings = project.settings.adapters[name]
    run = next(run for run in runs.values() if run.name == settings.scenario)
    folder = project.adapters / fingerprint(TUNING_VERSION, run.run_id, settings)

    def simulate(policy: CreatorPolicy, seed: int) -> Iterable[Step]:
        return simulation_of(project, replace(run, seed=seed), partial(replace, creator=policy))

    if not folder.is_dir():
        draft = folder.with_name(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        _log.info("models: training the adapter %s", name)
        options = CreAgent.Options(**run.scenario.creator_options)
        llm, wording = run.scenario.llm, project.wording_of(run.name)
        rounds = train_adapter(llm, settings, options, simulate, draft, _log.info, wording)
        (draft / _ROUNDS).write_text(json.dumps(rounds), encoding="utf-8")
        move_into_place(draft, folder)
    weights = [
        sha256(file.read_bytes()).hexdigest() for file in sorted(folder.glob("*.safetensors"))
    ]
    known = {
        "adapter": name,
        "scenario": run.name,
        "folder": folder.name,
        "weights": fingerprint(weights),
    }
    return [known | row for row in json.loads((folder / _ROUNDS).read_text(encoding="utf-8"))]
