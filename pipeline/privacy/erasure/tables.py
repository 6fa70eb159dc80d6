"""The warehouse's tables, and the build database's log of checks."""

from collections import Counter
from collections.abc import Collection

import duckdb

from pipeline.privacy.erasure.person import MASK, Person, patterns_of
from pipeline.storage.database import Connection, connect, scalar
from pipeline.storage.folder import DataFolder
from pipeline.storage.rewriting import identifier, qualified, rewritten, text_columns

# Here a row is its author's own, even if the forgotten person once wrote the same words.
_FIRST_HAND = ("clean.", "panel.", "small_youtube.", "history.")
_CHECKS = ("ops.checks", "private.checks")
_LOGS = (*_CHECKS, "ops.files", "ops.failed_files", "clean.rejects")
_NO_RUN = "It held someone who is now forgotten, or its files are gone."


def erase_derived(
    connection: Connection, person: Person, marks: Collection[str], run_ids: Collection[str]
) -> Counter[str]:
    """Their rows, those of all runs but these, and the models that were fitted to them."""
    rows = keep_runs(connection, run_ids) + erase_rows(connection, person, marks)
    if any(name.startswith(("small_youtube.", "sim.")) for name in rows):
        rows += empty_schema(connection, "models")
    return rows


def erase_rows(connection: Connection, person: Person, marks: Collection[str]) -> Counter[str]:
    """Returns how many rows each table lost. In other people's rows, their ids are masked."""
    removed: Counter[str] = Counter()
    quotes = patterns_of(marks)
    for name, columns in text_columns(connection).items():
        delete = f"delete from {qualified(name)} where"
        names = person.name_pattern(in_logs=name in _LOGS)
        is_personal = any(person.ids_in(column) for column in columns)
        may_quote = name in _CHECKS or (is_personal and not name.startswith(_FIRST_HAND))
        for column, ids in ((identifier(c), person.ids_in(c)) for c in columns):
            if ids:
                query = f"{delete} {column} in (select unnest(?))"
                removed[name] += scalar(connection, query, sorted(ids))
        for column in (identifier(c) for c in columns if person.ids_in(c) is None):
            for pattern in quotes if may_quote else []:
                query = f"{delete} regexp_matches({column}, ?)"
                removed[name] += scalar(connection, query, pattern)
            connection.execute(
                f"update {qualified(name)} set {column} = regexp_replace({column}, $1, $2, 'g') "
                f"where regexp_matches({column}, $1)",
                [names, MASK],
            )
    return +removed


def keep_runs(connection: Connection, run_ids: Collection[str]) -> Counter[str]:
    """Leave nothing of any other run but its row in sim.runs, which says that it is missing."""
    removed: Counter[str] = Counter()
    others = "not list_contains($1::varchar[], run_id)"
    for name, columns in text_columns(connection).items():
        if name == "sim.runs":
            connection.execute(
                "update sim.runs set status = 'missing', reason = $2 "
                f"where status = 'finished' and {others}",
                [list(run_ids), _NO_RUN],
            )
        elif name.startswith("sim.") and "run_id" in columns:
            query = f"delete from {qualified(name)} where {others}"
            removed[name] = scalar(connection, query, list(run_ids))
    return +removed


def empty_schema(connection: Connection, schema: str) -> Counter[str]:
    names = [name for name in text_columns(connection) if name.startswith(f"{schema}.")]
    return +Counter({name: scalar(connection, f"delete from {qualified(name)}") for name in names})


def reset_build(folder: DataFolder, person: Person, marks: set[str]) -> None:
    if not folder.build_database.exists():
        return
    try:
        connect(folder.build_database).close()  # takes in the journal that a kill left
        with rewritten(folder.build_database, folder.work, afresh=True) as connection:
            _keep_checks_only(connection)
            erase_rows(connection, person, marks)
    except duckdb.Error:  # all that is lost with it is the log of checks
        for path in sorted(folder.work.glob("build.duckdb*"), reverse=True):
            path.unlink()


def _keep_checks_only(connection: Connection) -> None:
    """With no receipts, every stage of the build database is made again."""
    schemas = """
        select schema_name from duckdb_schemas()
        where not internal and database_name = current_database() and schema_name != 'private'
    """
    for (schema,) in connection.execute(schemas).fetchall():
        connection.execute(f"drop schema {identifier(schema)} cascade")
    for name in text_columns(connection).keys() - set(_CHECKS):
        connection.execute(f"drop table {qualified(name)}")
