"""Stamps say what the build database already holds, so that only what is new is added.

They are taken out before the work and put back after it, so that work which is stopped halfway
starts again.
"""

from collections.abc import Collection

from pipeline.project_files import read_sql
from pipeline.storage.database import Connection


def take_stamps(connection: Connection, table: str) -> set[str]:
    connection.execute(read_sql("publish/bookkeeping"))
    taken = connection.execute(f"delete from private.{table} returning stamp").fetchall()
    return {stamp for (stamp,) in taken}


def put_stamps(connection: Connection, table: str, stamps: Collection[str]) -> None:
    connection.execute(f"insert into private.{table} select unnest(?::varchar[])", [list(stamps)])
