"""The profiles of creators and of viewers, from each model in use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pipeline.agents.language import LanguageModel
from pipeline.gates.check import Check
from pipeline.llm.client import open_model
from pipeline.llm.settings import NO_MODEL, LlmSettings
from pipeline.orchestration.declaration import Stage, has_nothing_to_simulate
from pipeline.profiles.deriving import CreatorEvidence, derive_profiles
from pipeline.profiles.evidence import all_evidence, profiled_creators
from pipeline.profiles.on_request import write_extra_profiles
from pipeline.progress import Progress
from pipeline.settings.model import Settings
from pipeline.simulation.runs.worlds import Worlds
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows

_REQUESTS_PER_PROFILE = 2


@dataclass
class Commission:
    """The creators that one model is asked about."""

    llm: LlmSettings
    creator_ids: set[str]


def commissions(settings: Settings, worlds: Worlds) -> dict[str, Commission]:
    everyone = set(worlds.sample.creator_ids) if settings.profiles.scope == "all" else set()
    found = {settings.llm.label: Commission(settings.llm, everyone)}
    for scenario in settings.scenarios.values():
        # Drawn for every scenario, so that a wrong cohort is refused before any call is paid for.
        rules = scenario.simulation
        drawn = worlds.each(rules, rules.seeds if scenario.reads_profiles else 1)
        if scenario.reads_profiles:
            cohort = {one.sample.creator_ids[n] for one in drawn for n in profiled_creators(one)}
            empty = Commission(scenario.llm, set())
            found.setdefault(scenario.llm.label, empty).creator_ids.update(cohort)
    for commission in found.values():
        if commission.llm.model == NO_MODEL:
            commission.creator_ids.clear()
    return found


def settings_read(settings: Settings) -> object:
    scenarios = settings.scenarios.values()
    profiled: list[object] = [
        (
            s.llm.answer_settings(),
            s.simulation.creators,
            s.simulation.include_creators,
            s.is_fitted and s.simulation.seeds,
        )
        for s in scenarios
        if s.reads_profiles
    ]
    profiled += [
        (
            s.llm.answer_settings(),
            s.simulation,
            [s.creator, s.viewer_options.get("agents"), s.expert_notes],
        )
        for s in scenarios
        if s.reads_extra_profiles
    ]
    return [settings.profiles, settings.llm.answer_settings(), settings.gates, profiled]


def build(project: Project) -> list[Check]:
    import pandas as pd

    from pipeline.profiles.checks import check_extra_profiles, check_profiles

    settings = project.settings
    with project.database() as connection:
        worlds = Worlds.load(connection, with_fitted=bool(settings.fitted_scenarios))
        evidence = all_evidence(connection, settings, worlds)
        rows = [
            row
            for commission in commissions(settings, worlds).values()
            for row in _derive(project, commission, evidence)
        ]
        main = [row for row in rows if row["requested_model"] == settings.llm.label]
        viewers, notes = write_extra_profiles(
            settings, worlds, partial(_open, project), project.wording
        )
        store_rows(connection, "profiles.by_model", rows)
        store_rows(connection, "profiles.creators", main)
        store_rows(connection, "profiles.viewers", viewers)
        store_rows(connection, "profiles.expert_notes", notes)
    most = settings.gates.max_fallback_share
    checks = check_profiles(pd.DataFrame(rows), len(evidence), most)
    return checks + check_extra_profiles(viewers, notes, most)


def _open(project: Project, llm: LlmSettings, requests: int) -> LanguageModel:
    progress = Progress("viewers' profiles and notes", requests, "replies")
    return open_model(llm, project.calls, invocation=project.invocation, progress=progress.advance)


def _derive(
    project: Project, commission: Commission, evidence: Sequence[CreatorEvidence]
) -> list[dict[str, Any]]:
    llm, wording = commission.llm, project.wording
    asked = [creator for creator in evidence if creator.creator_id in commission.creator_ids]
    derived = {profile.creator_id: profile for profile in derive_profiles(evidence, None, wording)}
    if asked:
        progress = Progress("profiles", _REQUESTS_PER_PROFILE * len(asked), "replies")
        model = open_model(
            llm, project.calls, invocation=project.invocation, progress=progress.advance
        )
        derived |= {
            profile.creator_id: profile for profile in derive_profiles(asked, model, wording)
        }
        progress.finish()
    return [
        vars(profile)
        | {
            "requested_model": llm.label,
            "model": llm.model if profile.written_by == "llm" else NO_MODEL,
        }
        for profile in derived.values()
    ]


STAGE = Stage(
    name="profiles",
    build=build,
    gate_on="profiles.creators",
    inputs=("sample", "world"),
    settings=settings_read,
    is_idle=has_nothing_to_simulate,
    asks_model=lambda _: True,
)
