"""Receipts: a stage reads only what has passed its gate, whichever run built it.

Dagster's blocking checks hold within one run. A receipt is withdrawn before a stage touches its
tables and written once they pass, so a failed, killed or outdated stage blocks later runs too.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline.errors import CreatorsimError
from pipeline.gates.check import Check, failures
from pipeline.gates.check_log import latest_checks, record_checks
from pipeline.orchestration.declaration import Stage
from pipeline.orchestration.graph import (
    FIRST,
    STAGES,
    files_read,
    filled_tables,
    inputs_of,
    settings_read,
    upstream_of,
)
from pipeline.project_files import read_sql
from pipeline.settings.model import Settings
from pipeline.simulation.runs.making import RunOutcome, simulate
from pipeline.storage.database import Connection, records
from pipeline.storage.failed_run import failed_run, write_failed_run
from pipeline.storage.fingerprints import code_fingerprint, fingerprint
from pipeline.storage.project import Project
from pipeline.storage.warehouse import empty_stage

_log = logging.getLogger(__name__)


class GateError(CreatorsimError):
    def __init__(self, stage: Stage, checks: list[Check]) -> None:
        # Later failures mostly follow from the first, so only that one is spelled out.
        super().__init__(
            f"The {stage.name} gate failed, so nothing new was published. "
            f"{failures(checks)[0].message}"
        )
        self.checks, self.exit_code = checks, stage.exit_code


@dataclass(frozen=True)
class StageStatus:
    """Where each stage stands, on these settings."""

    settings: Settings
    passed: dict[str, str] = field(default_factory=dict)  # the key of each one's receipt
    idle: set[str] = field(default_factory=set)  # until the data is clean, none is known to be

    def require(self, *names: str) -> None:
        """These and all that they rest on have passed, or have nothing to work on."""
        for name in (each for one in names for each in [*upstream_of(one, self.settings), one]):
            if name not in self.passed and name not in self.idle:
                raise CreatorsimError(
                    f"The {name} stage has not passed its gate on the current data and "
                    "settings. Materialise from that stage on, or use `creatorsim run`."
                )

    def require_inputs(self, name: str) -> None:
        self.require(*inputs_of(name, self.settings))

    def is_ready(self, name: str) -> bool:
        return {*upstream_of(name, self.settings)} <= {*self.passed, *self.idle}

    def upstream_key(self, name: str) -> str:
        return fingerprint(
            [
                self.upstream_key(source) if source in self.idle else self.passed.get(source)
                for source in inputs_of(name, self.settings)
            ]
        )


def stage_status(connection: Connection, project: Project) -> StageStatus:
    settings = project.settings
    connection.execute(read_sql("publish/bookkeeping"))
    receipts = {row["stage"]: row for row in records(connection, "from private.receipts")}
    found, filled = StageStatus(settings), None
    for name, stage in STAGES.items():
        expected = {
            "settings": settings_key(stage, project),
            "upstream": found.upstream_key(name),
        }
        if filled is not None and stage.is_idle(settings, filled):
            found.idle.add(name)
        elif expected.items() <= receipts.get(name, {}).items():
            found.passed[name] = receipts[name]["key"]
        if name == FIRST and name in found.passed:
            filled = filled_tables(connection)
    return found


def status_of(project: Project) -> StageStatus:
    with project.database() as connection:
        return stage_status(connection, project)


def run_stage(project: Project, name: str) -> list[Check]:
    """Build and check a stage, unless it is idle or has passed on these very inputs."""
    stage = STAGES[name]
    with project.folder.lock():
        now = status_of(project)
        if name in now.idle:
            return []
        now.require_inputs(name)
        inputs = _inputs(project, stage, now)
        with project.database() as connection:
            if now.passed.get(name) == fingerprint(*inputs):
                _log.info("%s: up to date", name)
                return latest_checks(connection, name)
            project.folder.unpublished_work.touch()
            _withdraw(connection, name)
            failed_run(project.folder).unlink(missing_ok=True)
            for source in upstream_of(name, project.settings):
                if source in now.idle and STAGES[source].is_optional:
                    _withdraw(connection, source)
                    empty_stage(connection, source)
        checks = stage.build(project)
        with project.database() as connection:
            record_checks(connection, name, checks)
            if failures(checks):
                write_failed_run(connection, project.folder, [*now.passed, name])
                raise GateError(stage, checks)
            receipt = [name, *inputs, fingerprint(*inputs)]
            connection.execute("insert into private.receipts values (?, ?, ?, ?, ?)", receipt)
        return checks


def is_current(project: Project, name: str, now: StageStatus) -> bool:
    """Whether a stage whose inputs are current has nothing to do."""
    if name not in now.passed:
        return name in now.idle
    if not has_same_inputs(project, name, now):
        return False
    with project.database() as connection:  # a run or an A/B test that failed is tried again
        return name != "simulate" or not failures(latest_checks(connection, name), "warning")


def has_same_inputs(project: Project, name: str, now: StageStatus) -> bool:
    """Whether a stage that has passed would read the same files again."""
    return now.passed[name] == fingerprint(*_inputs(project, STAGES[name], now))


def make_runs(project: Project, partitions: Sequence[str] | None = None) -> list[RunOutcome]:
    """The runs that the simulate stage then reads. They rest on what it does."""
    with project.folder.lock():
        now = status_of(project)
        if "simulate" in now.idle:
            return []
        now.require_inputs("simulate")
        return simulate(project, partitions)


def _withdraw(connection: Connection, name: str) -> None:
    connection.execute("delete from private.receipts where stage = ?", [name])


def _inputs(project: Project, stage: Stage, now: StageStatus) -> list[str]:
    return [
        settings_key(stage, project),
        now.upstream_key(stage.name),
        fingerprint(files_read(stage, project), *filter(None, [stage.state(project)])),
    ]


def settings_key(stage: Stage, project: Project) -> str:
    settings, wordings = project.settings, [project.wording, *project.own_wordings.values()]
    prompts = [wording.edits for wording in wordings if stage.asks_model(settings)]
    return fingerprint(code_fingerprint(), settings_read(stage, settings), prompts)
