"""The log, as the queries under sql/impressions see it."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.ingest.tables.impressions import ONLY_CLICKED_FROM
from pipeline.project_files import read_sql
from pipeline.simulation.arrays import Flags
from pipeline.storage.database import Connection, records
from pipeline.world.clicks.log_fit import Rows
from pipeline.world.fitted.data import RealPlatform

_MOST_ROWS = 1_000_000  # the fit takes a few CPU-minutes for each million


class Log:
    """Leaves temporary tables in the connection."""

    def __init__(
        self,
        connection: Connection,
        cutoff: date | None,
        random_arms: Sequence[str] | None,
        most_viewers: int,
    ) -> None:
        self.connection = connection
        arms = None if random_arms is None else [arm.lower() for arm in random_arms]
        connection.execute("set variable cutoff = ?::date", [cutoff])
        connection.execute("set variable random_arms = ?::varchar[]", [arms])
        connection.execute("set variable most_viewers = ?", [most_viewers])
        connection.execute(read_sql("impressions/log"))
        [periods] = records(connection, read_sql("impressions/periods"))
        self.test_from, self._most_viewers = periods["test_from"], most_viewers
        self.days: int = periods["days"]
        clicked = self.value("clicked_share", last_viewer=self.last_viewer(_MOST_ROWS))
        self.has_skips = bool(clicked <= ONLY_CLICKED_FROM)

    def columns(self, query: str, **parameters: object) -> dict[str, Any]:
        found = self.connection.execute(read_sql(f"impressions/{query}"), parameters).fetchnumpy()
        return {name: np.asarray(column) for name, column in found.items()}

    def value(self, query: str, **parameters: object) -> Any:
        cursor = self.connection.execute(read_sql(f"impressions/{query}"), parameters)
        return cursor.fetchall()[0][0]

    def last_viewer(self, rows: int) -> int:
        """Where a fit needs single rows, it takes whole viewers up to the one of this number."""
        return int(self.value("last_viewer", rows=rows) or 0)

    def rows(self, data: RealPlatform) -> tuple[Rows, Flags]:
        """Return the rows to fit, and which of them lie in the log's last fifth."""
        ids = [item.item_id for item in data.sample.items]
        numbered = pa.table({"video_id": ids, "item": np.arange(len(ids))})
        self.connection.register("numbered_items", numbered)
        last = max(self.last_viewer(_MOST_ROWS), self._most_viewers - 1)
        found = self.columns("rows", test_from=self.test_from, last_viewer=last, most=_MOST_ROWS)
        self.connection.unregister("numbered_items")
        is_late = found.pop("is_late")
        if data.is_dated:
            found["days"] = data.item_days[found["items"]] + found["ages"]
        else:
            found["days"] = found["days"] - found["days"].max(initial=0)
        return Rows(**found), is_late
