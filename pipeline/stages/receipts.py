"""Receipts: a stage reads only what has passed its gate, whichever run built it.

Dagster's blocking checks hold within one run. A receipt is withdrawn before a stage touches its
tables and written once they pass, so a failed, killed or outdated stage blocks later runs too.
"""

import logging
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime

from pipeline.errors import CreatorsimError
from pipeline.project.fingerprints import code_fingerprint, fingerprint
from pipeline.project.project import Project
from pipeline.project_files import read_sql
from pipeline.quality.checks import Check, failures
from pipeline.settings.model import Settings
from pipeline.storage.database import Connection, records, scalar

STAGES = ("clean", "sample", "profiles", "models", "simulate", "evaluate")
INDIVIDUALS = "individuals"  # a branch off that chain

_log = logging.getLogger(__name__)


class GateError(CreatorsimError):
    def __init__(self, stage: str, checks: list[Check]) -> None:
        # Later failures mostly follow from the first, so only that one is spelled out.
        super().__init__(
            f"The {stage} gate failed, so nothing new was published. {failures(checks)[0].message}"
        )
        self.checks = checks
        self.exit_code = 2 if stage in ("clean", "sample") else 1


def run_gated(
    project: Project, stage: str, build: Callable[[], list[Check]], also_reads: object = None
) -> list[Check]:
    """Build and check a stage, unless it has passed on these very inputs."""
    with project.folder.lock():
        with project.database() as connection:
            passed = passed_stages(connection, project.settings)
            if stage in idle_stages(connection, project.settings, passed):
                return []
            before = _stage_before(stage, project.settings)
            upstream = require(passed, before) if before else ""
            settings = _settings_fingerprint(stage, project.settings)
            inputs = [settings, upstream, fingerprint(also_reads)]
            key = fingerprint(*inputs)
            if passed.get(stage) == key:
                _log.info("%s: up to date", stage)
                return latest_checks(connection, stage)
            connection.execute("delete from private.receipts where stage = ?", [stage])
        checks = build()
        with project.database() as connection:
            record_checks(connection, stage, checks)
            if failures(checks):
                raise GateError(stage, checks)
            receipt = [stage, *inputs, key]
            connection.execute("insert into private.receipts values (?, ?, ?, ?, ?)", receipt)
        return checks


def passed_stages(
    connection: Connection, settings: Settings, among: Sequence[str] = (*STAGES, INDIVIDUALS)
) -> dict[str, str]:
    """The key of each stage that passed on these settings and on what now lies upstream of it."""
    connection.execute(read_sql("publish/bookkeeping"))
    receipts = {row["stage"]: row for row in records(connection, "from private.receipts")}
    passed: dict[str, str] = {}
    for stage in among:
        receipt, before = receipts.get(stage), _stage_before(stage, settings)
        expected = (_settings_fingerprint(stage, settings), passed.get(before) if before else "")
        if receipt and (receipt["settings"], receipt["upstream"]) == expected:
            passed[stage] = receipt["key"]
    return passed


def idle_stages(connection: Connection, settings: Settings, passed: Collection[str]) -> set[str]:
    """Those with nothing to work on. Until the data is clean, none is known to be."""
    if "clean" not in passed:
        return set()
    [held] = records(connection, read_sql("publish/held"))
    idle = set(STAGES[1:] if not held["videos"] else STAGES[2:] if not settings.scenarios else ())
    is_scoring = settings.individuals.reads_youtube or (held["panel"] and settings.panel.conditions)
    return idle if is_scoring else idle | {INDIVIDUALS}


def stages_until(last: str) -> list[str]:
    """What `run` works through. Individuals are scored only in a whole run."""
    chain = list(STAGES[: STAGES.index(last) + 1])
    return [*chain, INDIVIDUALS] if last == STAGES[-1] else chain


def is_idle(project: Project, stage: str) -> bool:
    has_videos = any(project.staging.glob("videos-*.parquet"))
    if stage != INDIVIDUALS and has_videos and project.settings.scenarios:
        return False  # the usual case, told without opening the database at every step
    with project.database() as connection:
        passed = passed_stages(connection, project.settings, among=["clean"])
        return stage in idle_stages(connection, project.settings, passed)


def will_be_idle(project: Project, stage: str) -> bool:
    """Before cleaning. It is known only if raw/ is as it was last cleaned."""
    if not project.folder.build_database.exists():
        return False
    with project.database() as connection:
        passed = passed_stages(connection, project.settings, among=["clean"])
        cleaned = records(
            connection, "select also_read from private.receipts where stage = 'clean'"
        )
        is_same = cleaned == [{"also_read": fingerprint(project.clean_inputs())}]
        return is_same and stage in idle_stages(connection, project.settings, passed)


def require(passed: dict[str, str], stage: str) -> str:
    if stage not in passed:
        needed = ["clean", stage] if stage == INDIVIDUALS else STAGES
        first = next(earlier for earlier in needed if earlier not in passed)
        raise CreatorsimError(
            f"The {first} stage has not passed its gate on the current data and "
            "settings. Materialise from that stage on, or use `creatorsim run`."
        )
    return passed[stage]


def record_checks(
    connection: Connection, gate: str, checks: list[Check], run_id: str | None = None
) -> None:
    if not checks:
        return
    attempt = scalar(connection, "select coalesce(max(attempt), 0) + 1 from private.checks")
    now = datetime.now(UTC).replace(tzinfo=None)
    connection.begin()
    connection.executemany(
        "insert into private.checks values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (attempt, place, now, gate, run_id, c.name, c.severity, c.passed, c.message)
            for place, c in enumerate(checks)
        ],
    )
    connection.commit()
    for warning in failures(checks, "warning"):
        _log.warning("%s", warning.message)


def latest_checks(connection: Connection, gate: str, run_id: str | None = None) -> list[Check]:
    query = """
        select name, severity, passed, message from private.checks
        where gate = ? and run_id is not distinct from ?
        qualify attempt = max(attempt) over () order by place
    """
    return [Check(**row) for row in records(connection, query, gate, run_id)]


def _stage_before(stage: str, settings: Settings) -> str | None:
    if stage == INDIVIDUALS:
        return "sample" if settings.individuals.reads_youtube else "clean"
    return STAGES[position - 1] if (position := STAGES.index(stage)) else None


def _settings_fingerprint(stage: str, settings: Settings) -> str:
    scenarios = settings.scenarios
    profiled: list[object] = [
        (s.llm.answer_settings(), s.simulation.creators, s.simulation.include_creators)
        for s in scenarios.values()
        if s.reads_profiles
    ]
    profiled += [
        (
            s.llm.answer_settings(),
            s.simulation,
            [s.creator, s.viewer_options.get("agents"), s.expert_notes],
        )
        for s in scenarios.values()
        if s.reads_extra_profiles
    ]
    planned = [
        (name, s.deciding_settings(), s.simulation.seeds, settings.baseline_of(name))
        for name, s in scenarios.items()
    ]
    is_fitting = settings.adapters or settings.lessons()
    panel = settings.panel.model_dump(include={"demographics", "ignore", "waves"})
    needed = ["panel" in settings.model_fields_set, settings.individuals.reads_youtube]
    asked = settings.asks_about_individuals and [
        settings.llm.answer_settings(),
        settings.llm.for_embeddings().model,
    ]
    read = {
        "clean": [settings.clean, settings.columns, settings.demo, panel, needed],
        "sample": [settings.sample, settings.backtest],
        "profiles": [settings.profiles, settings.llm.answer_settings(), settings.gates, profiled],
        "models": [settings.adapters, settings.distillation, planned if is_fitting else None],
        "simulate": planned,
        "evaluate": settings.evaluation,
        INDIVIDUALS: [settings.panel, settings.individuals, settings.gates, asked],
    }
    return fingerprint(code_fingerprint(), read[stage])
