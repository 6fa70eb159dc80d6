"""The warehouse, the report and paper/, from stages that passed their gates."""

import logging
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from pipeline.privacy.export_log import load_exports
from pipeline.project.fingerprints import fingerprint
from pipeline.project.project import Project
from pipeline.project.publication import Publication
from pipeline.project_files import read_sql
from pipeline.report.paper_folder import is_complete, write_paper
from pipeline.report.provenance import Provenance
from pipeline.stages.graph import LAST, STAGES, stages_until
from pipeline.stages.receipts import standing
from pipeline.stages.simulate import kept_versions
from pipeline.storage.database import Connection, literal, records, replace_table, scalar
from pipeline.storage.failed_run import failed_run
from pipeline.storage.folder import FORMAT_VERSION, write_atomically
from pipeline.storage.tables import PUBLISH
from pipeline.storage.warehouse import empty_stage, keep_only, snapshot

_log = logging.getLogger(__name__)


def publish(project: Project, until: str = LAST) -> None:
    """Publish every stage that holds a receipt, provided that all with work up to `until` do."""
    folder, paper = project.folder, project.folder.root / "paper"
    provenance = Provenance.of(
        project.settings,
        is_demo=folder.is_demo,
        without_temperature=project.calls.without_temperature(),
    )
    with folder.lock():
        with project.database() as connection:
            now = standing(connection, project.settings)
            now.require(*stages_until(until, project.settings))
            failed_run(folder).unlink(missing_ok=True)
            passed = now.passed
            raw = scalar(connection, "select also_read from private.receipts where stage = 'clean'")
            is_whole = all(name in passed or name in now.idle for name in STAGES)
            attempts = scalar(connection, "select max(attempt) from private.checks")
        stale_after_hours = project.settings.automation.stale_after_hours
        key = fingerprint(passed, attempts, stale_after_hours, repr(provenance))
        last = Publication.current(folder)
        if last and last.key == key and folder.report.exists() and is_complete(paper):
            _log.info("publish: up to date")
            return
        from pipeline.report.page import render_report

        _log.info("publish: writing the warehouse and the report")
        with snapshot(folder) as connection:
            current = _current_runs(connection) if "simulate" in passed else {}
            if "evaluate" in passed:
                project.history.add(connection, next(iter(current.values())))
            project.history.load(connection)
            reached = [n for n in passed if is_whole or n == until or not STAGES[n].is_optional]
            _add_ops(project, connection, list(passed), list(current), last_stage=reached[-1])
            emptied = [name for name in now.idle if is_whole and STAGES[name].is_optional]
            for name in emptied:
                empty_stage(connection, name)
            keep_only(connection, [*passed, *emptied, PUBLISH], is_synthetic=folder.is_demo)
            report = render_report(connection, provenance, is_whole=is_whole)
        write_atomically(folder.report, report.html)
        write_paper(paper, report.paper)
        # The stamp comes last, so that a publication that was killed is made again.
        Publication(key, raw, folder.warehouse.stat().st_mtime_ns).write(folder)
        if "evaluate" in passed:
            _remove_old_runs(project, next(iter(current.values())))


def _current_runs(connection: Connection) -> dict[str, str]:
    rows = records(connection, "from sim.runs where is_current")
    return {row["run_id"]: row["data_version"] for row in rows}


def _add_ops(
    project: Project,
    connection: Connection,
    stages: list[str],
    run_ids: list[str],
    *,
    last_stage: str,
) -> None:
    replace_table(connection, "ops.llm_calls", project.calls.calls())
    load_exports(connection, project.folder)
    connection.execute(read_sql("publish/checks"), {"stages": stages, "run_ids": run_ids})
    now = datetime.now(UTC).replace(tzinfo=None)
    stale_after = now + timedelta(hours=project.settings.automation.stale_after_hours)
    newest = scalar(connection, read_sql("publish/data_through"))
    if "supply" in stages:
        newest = newest or scalar(connection, "select max(published_at) from clean.videos")
    # A view takes no parameters. It is one so that is_stale moves with the reader's clock.
    connection.execute(
        read_sql("publish/status").format(
            data_through=literal(str(newest)) if newest else "null",
            published_at=literal(str(now)),
            stale_after=literal(str(stale_after)),
            is_synthetic=project.folder.is_demo,
            last_stage=literal(last_stage),
            format_version=FORMAT_VERSION,
            creatorsim_version=literal(version("creatorsim")),
        )
    )


def _remove_old_runs(project: Project, data_version: str) -> None:
    kept = kept_versions(project, data_version)
    for run in project.runs.finished():
        if run["data_version"] not in kept:
            project.runs.remove(run["run_id"])
