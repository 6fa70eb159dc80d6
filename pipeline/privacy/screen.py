"""Turns the rows of forgotten people into rejects, before anything of them is stored."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest.exclusions import Screen
from pipeline.ingest.rows import Kind
from pipeline.ingest.salts import Salts
from pipeline.ingest.staging import raw_connection
from pipeline.ingest.statements import statement
from pipeline.privacy.ids import CHANNEL_ID

_FREE_TEXTS = ("text", "title", "description")


@contextmanager
def screening(
    digests: Mapping[str, list[str]], masked: Callable[[str], str], salts: Salts
) -> Iterator[Screen]:
    """`digests` are by role. A forgotten person's rows keep little but their place."""

    def screen(kind: Kind, rows: pa.Table) -> pa.Table:
        connection.register("given", rows)
        verdicts = connection.sql(statement("screen", kind)).to_arrow_table()
        columns = {}
        for name, column in zip(rows.column_names, rows.columns, strict=True):
            if name not in ("unit", "place"):
                left = verdicts[name] if name in verdicts.column_names else None
                column = pc.if_else(verdicts["is_forgotten"], left, column)
            columns[name] = _masked_column(column, masked) if name in _FREE_TEXTS else column
        return pa.table(columns, rows.schema)

    with closing(raw_connection(salts)) as connection:
        for role, own in digests.items():
            connection.execute(f"create table {role}s as select unnest(?::varchar[])", [own])
        yield screen


def _masked_column(texts: pa.ChunkedArray, masked: Callable[[str], str]) -> pa.Array:
    texts = texts.combine_chunks()
    has_id = pc.match_substring_regex(texts, CHANNEL_ID.pattern).fill_null(False)
    replacements = [masked(text) for text in texts.filter(has_id).to_pylist()]
    return pc.replace_with_mask(texts, has_id, pa.array(replacements, texts.type))
