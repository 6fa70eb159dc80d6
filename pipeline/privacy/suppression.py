"""An aggregate table without the figures of its small groups."""

import pyarrow as pa

from pipeline.privacy.aggregates import AGGREGATES
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, scalar
from pipeline.storage.rewriting import identifier, text_columns
from pipeline.storage.tables import tables


def prepare_suppression(connection: Connection, min_group: int) -> None:
    connection.execute("set variable min_group = ?", [min_group])
    if "sim.runs" in text_columns(connection):
        connection.execute(read_sql("export/sizes"))


def suppressed(connection: Connection, name: str) -> pa.Table:
    rule = AGGREGATES[name]
    if rule.people is None:
        return connection.sql(f"from {name}").to_arrow_table()
    if rule.reads:
        connection.register("shown", suppressed(connection, rule.reads))
    present = {row[0] for row in connection.execute(f"describe {name}").fetchall()}
    columns = [
        quoted
        if c.name in rule.labels.split(", ")
        else f"if(is_suppressed, null, {quoted}) {quoted}"
        for c in tables()[name].columns
        if c.name in present - set(rule.withheld) and (quoted := identifier(c.name))
    ]
    # An idle stage leaves empty tables, and those that would size their rows may not exist.
    is_empty = not scalar(connection, f"select count(*) from {name}")
    query = read_sql("export/suppress").format(
        table=name,
        people="0" if is_empty else rule.people,
        total="0" if is_empty else rule.total,
        parts_of=rule.parts_of or "place",
        columns=", ".join(columns),
    )
    return connection.sql(query).to_arrow_table()
