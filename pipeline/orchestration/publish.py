"""The warehouse, the report and paper/, from stages that passed their gates."""

import logging
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from pipeline.llm.call_table import append_calls
from pipeline.orchestration.graph import LAST, STAGES, filled_tables, stages_until
from pipeline.orchestration.receipts import StageStatus, has_same_inputs, stage_status
from pipeline.orchestration.versions import Versions
from pipeline.privacy.export_log import load_exports
from pipeline.project_files import read_sql
from pipeline.report.paper_folder import is_complete, write_paper
from pipeline.report.provenance import Provenance
from pipeline.simulation.runs.stage import kept_versions
from pipeline.storage.database import Connection, literal, records, scalar
from pipeline.storage.failed_run import failed_run
from pipeline.storage.fingerprints import code_fingerprint, fingerprint
from pipeline.storage.folder import FORMAT_VERSION, DataFolder, write_atomically
from pipeline.storage.project import Project
from pipeline.storage.publication import Publication
from pipeline.storage.tables import PUBLISH, store_rows
from pipeline.storage.warehouse import empty_stage, keep_only, snapshot

_RAW = "select max(also_read) from private.receipts where stage = 'clean'"
_FILLED = """
    select coalesce(list(schema_name || '.' || table_name), []) from duckdb_tables()
    where schema_name = 'models' and estimated_size > 0
"""

_log = logging.getLogger(__name__)


def publish(project: Project, until: str = LAST) -> str:
    """Publish every stage that holds a receipt, provided that all with work up to `until` do.

    Returns the publication's key.
    """
    folder, paper = project.folder, project.folder.root / "paper"
    provenance = Provenance.of(
        project.settings,
        is_demo=folder.is_demo,
        without_temperature=project.calls.without_temperature(),
    )
    with folder.lock():
        with project.database() as connection:
            now, key = _status_and_key(project, connection)
            raw = scalar(connection, _RAW)
        now.require(*stages_until(until, project.settings))
        failed_run(folder).unlink(missing_ok=True)
        passed, is_whole = now.passed, all(n in now.passed or n in now.idle for n in STAGES)
        if _is_intact(folder, key):
            _log.info("publish: up to date")
            folder.unpublished_work.unlink(missing_ok=True)
            return key
        if (last := Publication.current(folder)) and last.key == key:
            _log.warning("publish: the report or paper/ is damaged or gone, and is written again.")
        from pipeline.report.figures import with_pdf_and_png
        from pipeline.report.page import render_report

        _log.info("publish: writing the warehouse and the report")
        with project.database() as connection:
            current = _current_runs(connection) if "simulate" in passed else {}
            if "evaluate" in passed:
                project.history.add(connection, next(iter(current.values())))
            project.history.load(connection, code_fingerprint())
        with snapshot(folder) as connection:
            reached = [n for n in passed if is_whole or n == until or not STAGES[n].is_optional]
            _add_ops(project, connection, list(passed), list(current), last_stage=reached[-1])
            emptied = [name for name in now.idle if is_whole and STAGES[name].is_optional]
            for name in emptied:
                empty_stage(connection, name)
            keep_only(connection, [*passed, *emptied, PUBLISH], is_synthetic=folder.is_demo)
            report = render_report(connection, provenance, is_whole=is_whole)
            filled = sorted(filled_tables(connection) | {*scalar(connection, _FILLED)})
        write_atomically(folder.report, report.html)
        write_paper(paper, with_pdf_and_png(report.paper))
        # The stamp comes last, so that a publication that was killed is made again.
        modified, size = folder.warehouse.stat().st_mtime_ns, folder.report.stat().st_size
        inputs = _built_from(project, now)
        Publication(key, raw, modified, size, inputs, filled).write(folder)
        folder.unpublished_work.unlink(missing_ok=True)
        if "evaluate" in passed:
            _remove_old_runs(project, current)
        return key


def is_published(project: Project) -> bool:
    with project.database() as connection:
        _, key = _status_and_key(project, connection)
    return _is_intact(project.folder, key) and not project.folder.unpublished_work.exists()


def _status_and_key(project: Project, connection: Connection) -> tuple[StageStatus, str]:
    settings = project.settings
    now = stage_status(connection, project)
    attempts = scalar(connection, "select max(attempt) from private.checks")
    provenance = repr(Provenance.of(settings, is_demo=project.folder.is_demo))
    shown = [settings.automation.stale_after_hours, provenance, Versions(project).of(PUBLISH)]
    return now, fingerprint(now.passed, attempts, shown)


def _built_from(project: Project, now: StageStatus) -> str:
    """Today's version, unless a file changed after its stage had read it."""
    is_intact = all(has_same_inputs(project, name, now) for name in now.passed)
    return Versions(project).of(PUBLISH) if is_intact else ""


def _is_intact(folder: DataFolder, key: str) -> bool:
    last = Publication.current(folder)
    return (
        last is not None
        and last.key == key
        and folder.report.exists()
        and folder.report.stat().st_size == last.report_bytes
        and is_complete(folder.root / "paper")
    )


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
    store_rows(connection, "ops.llm_calls", [])
    append_calls(connection, project.calls)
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


def _remove_old_runs(project: Project, current: dict[str, str]) -> None:
    kept = kept_versions(project, next(iter(current.values())))
    for run in project.runs.stored(but=current):
        if run["data_version"] not in kept:
            project.runs.remove(run["run_id"])
