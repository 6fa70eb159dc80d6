"""What a failed gate leaves for `creatorsim sql`, in a file of its own beside the warehouse."""

from pathlib import Path

from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, literal
from pipeline.storage.folder import DataFolder, move_into_place

_TABLES = ("ops.files", "ops.failed_files", "clean.rejects")


def failed_run(folder: DataFolder) -> Path:
    """One for real and demo data, as there is one warehouse."""
    return DataFolder(folder.root).work / "failed_run.duckdb"


def write_failed_run(build: Connection, folder: DataFolder, stages: list[str]) -> None:
    """`stages` are those whose latest checks count as current."""
    path = failed_run(folder)
    draft = path.with_name(f".draft-{path.name}")
    path.parent.mkdir(exist_ok=True)
    for stale in (draft, draft.with_name(f"{draft.name}.wal")):
        stale.unlink(missing_ok=True)
    build.execute(read_sql("publish/checks"), {"stages": stages, "run_ids": []})
    build.execute(f"attach {literal(str(draft))} as failed")
    try:
        build.execute("create schema failed.ops; create schema failed.clean")
        for table in ("ops.checks", *_TABLES):
            build.execute(f"create table failed.{table} as from {table}")
    finally:
        build.execute("detach failed")
    move_into_place(draft, path)


def show_failed_run(warehouse: Connection, folder: DataFolder) -> None:
    """Its `ops` tables go before the warehouse's. Its rejects are `failed_run.clean.rejects`."""
    [(own,)] = warehouse.execute("select current_database()").fetchall()
    warehouse.execute(f"attach {literal(str(failed_run(folder)))} as failed_run (read_only)")
    warehouse.execute(f"set search_path = '{own}.main,failed_run.ops,{own}.ops'")
