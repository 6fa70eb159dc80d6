"""The log, as the queries under sql/impressions see it."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, records


class Log:
    """Leaves temporary tables in the connection."""

    def __init__(
        self, connection: Connection, cutoff: date | None, random_arms: Sequence[str] | None
    ) -> None:
        self.connection = connection
        arms = None if random_arms is None else [arm.lower() for arm in random_arms]
        connection.execute("set variable cutoff = ?::date", [cutoff])
        connection.execute("set variable random_arms = ?::varchar[]", [arms])
        connection.execute(read_sql("impressions/log"))
        [periods] = records(connection, read_sql("impressions/periods"))
        self.fit_from, self.test_from = periods["fit_from"], periods["test_from"]
        self.days: int = periods["days"]

    def columns(self, query: str, **parameters: object) -> dict[str, Any]:
        found = self.connection.execute(read_sql(f"impressions/{query}"), parameters).fetchnumpy()
        return {name: np.asarray(column) for name, column in found.items()}

    def value(self, query: str, **parameters: object) -> Any:
        cursor = self.connection.execute(read_sql(f"impressions/{query}"), parameters)
        return cursor.fetchall()[0][0]

    def last_viewer(self, rows: int, *, sampled: bool = False) -> str | None:
        """Where a fit needs single rows, it takes whole viewers up to this one."""
        found: str | None = self.value("last_viewer", rows=rows, sampled=sampled)
        return found
