"""What the platform knows of each real creator besides its items."""

from datetime import date

from pipeline.project_files import read_sql
from pipeline.simulation.setup import CreatorRecords
from pipeline.storage.database import Connection


def load_creator_records(connection: Connection, cutoff: date | None) -> CreatorRecords:
    rows = connection.execute(read_sql("simulate/creator_records"), {"cutoff": cutoff}).fetchall()
    return {creator: (subscribers, tenure) for creator, subscribers, tenure in rows}
