"""ops.failed_files: every file that fails the gate, where its message names only a few."""

from pipeline.ingest.readers.survey import IS_SURVEY
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection


def list_failed_files(connection: Connection, max_reject_share: float) -> None:
    query = read_sql("clean/failed_files").format(files=read_sql("gates/clean_files"))
    connection.execute(query, {"max_reject_share": max_reject_share})


def list_failed_panel(connection: Connection, message: str) -> None:
    """A panel's files are judged together, so a fault that names none is that of all."""
    query = """
        insert into ops.failed_files
        select file, $1 from ops.files where ends_with(note, $2)
        qualify contains($1, file) = bool_or(contains($1, file)) over ()
    """
    connection.execute(query, [message, IS_SURVEY])
