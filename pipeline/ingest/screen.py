"""Turns the rows of forgotten people into rejects, before anything of them is stored."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest.rows import Kind
from pipeline.ingest.staging import raw_connection
from pipeline.ingest.statements import statement
from pipeline.privacy.forgotten import YOUTUBE_ROLES, Forgotten, digest

_CHANNEL_ID = re.compile(r"UC[A-Za-z0-9_-]{22}")
_FREE_TEXTS = ("text", "title", "description")


class Screen:
    def __init__(self, forgotten: Forgotten, salt: str) -> None:
        self._forgotten, self._connection = forgotten, None
        if forgotten.fingerprint(*YOUTUBE_ROLES):
            self._connection = raw_connection(salt)
            for role in YOUTUBE_ROLES:
                query = f"create table {role}s as select unnest(?::varchar[])"
                self._connection.execute(query, [forgotten.digests(role)])

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def rows(self, kind: Kind, rows: pa.Table) -> pa.Table:
        """The same rows in the same order. Those of the forgotten keep little but their place."""
        if self._connection is None:
            return rows
        self._connection.register("given", rows)
        verdicts = self._connection.sql(statement("screen", kind)).to_arrow_table()
        columns = {}
        for name, column in zip(rows.column_names, rows.columns, strict=True):
            if name not in ("unit", "place"):
                left = verdicts[name] if name in verdicts.column_names else None
                column = pc.if_else(verdicts["is_forgotten"], left, column)
            columns[name] = self._masked_column(column) if name in _FREE_TEXTS else column
        return pa.table(columns, rows.schema)

    def masked(self, text: str) -> str:
        """Without the ids of forgotten channels, as in another's link to one, or a file's name."""

        def mask(found: re.Match[str]) -> str:
            is_forgotten = self._forgotten.holds("commenter", found[0])  # as every creator is too
            return f"forgotten-{digest(found[0])[:8]}" if is_forgotten else found[0]

        return _CHANNEL_ID.sub(mask, text)

    def _masked_column(self, texts: pa.ChunkedArray) -> pa.Array:
        texts = texts.combine_chunks()
        has_id = pc.match_substring_regex(texts, _CHANNEL_ID.pattern).fill_null(False)
        masked = [self.masked(text) for text in texts.filter(has_id).to_pylist()]
        return pc.replace_with_mask(texts, has_id, pa.array(masked, texts.type))
