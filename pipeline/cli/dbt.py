"""`creatorsim dbt`: dbt's own commands, on a data folder's build database."""

from collections.abc import Sequence

from pipeline.cli.terminal import errors, printable
from pipeline.errors import CreatorsimError, InputError
from pipeline.storage.database import Connection, scalar
from pipeline.storage.dbt import model_parents, run_dbt
from pipeline.storage.project import Project
from pipeline.storage.stamps import take_stamps
from pipeline.storage.tables import tables

_WRITING = ("build", "run")
_READING = ("test", "compile", "list", "ls", "docs generate")
_OTHER_PROJECT = ("--project-dir", "--profiles-dir")


def run_command(project: Project, arguments: Sequence[str]) -> None:
    command = " ".join(arguments[: 2 if arguments[0] == "docs" else 1])
    if command not in (*_WRITING, *_READING):
        known = ", ".join((*_WRITING, *_READING))
        raise InputError(f"`creatorsim dbt` takes one of {known}, and not '{command}'.")
    if any(argument.startswith(_OTHER_PROJECT) for argument in arguments):
        raise InputError(
            "`creatorsim dbt` runs only creatorsim's own dbt project. Attach warehouse.duckdb "
            "to yours, read-only."
        )
    folder = project.folder
    if not folder.build_database.exists():
        raise InputError(f"{folder.root} has no tables yet. Use `creatorsim run` first.")
    with project.database() as connection:
        if command in _WRITING:
            folder.unpublished_work.touch()
            _withdraw_receipts(connection)
        left_out = [f"--exclude={name}+" for name in _models_without_data(connection)]
        outcome = run_dbt(folder.build_database, *arguments, *left_out)
    if not outcome.success:
        raise CreatorsimError(f"dbt {command} failed. {outcome.exception or 'See above.'}")
    if command in _WRITING:
        errors().print("Nothing was published. `creatorsim run` builds, checks and publishes.")
    elif command == "docs generate":
        target = folder.work / "dbt" / "target"
        errors().print(printable(f"The documentation is in {target}."), soft_wrap=True)


def _withdraw_receipts(connection: Connection) -> None:
    """What dbt is about to write will have passed no gate, so no stage may read or publish it."""
    take_stamps(connection, "measured_runs")
    stages = list({table.stage for table in tables().values() if table.model})
    connection.execute("delete from private.receipts where list_contains(?, stage)", [stages])


def _models_without_data(connection: Connection) -> list[str]:
    """Return those that read a source which this folder lacks, such as a panel's answers."""
    listing = "select list(table_schema || '.' || table_name) from information_schema.tables"
    known = {*(scalar(connection, listing) or ()), *model_parents()}
    lacking = (name for name, parents in model_parents().items() if not known.issuperset(parents))
    return [name.split(".")[1] for name in lacking]
