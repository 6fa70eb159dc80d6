"""Videos' vectors from an embedding model or from the user's own column, stored once."""

import logging
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.agents.language import Embedder
from pipeline.errors import InputError
from pipeline.progress import Progress
from pipeline.project_files import read_sql
from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import Connection, replace_table, scalar
from pipeline.storage.tables import store_rows
from pipeline.world.content.encoder import Content, text_of
from pipeline.world.content.space import DIMENSIONS, Reduction, fitted_rows

_TABLE = "models.item_vectors"
_BATCH = 2048
_MOST_FITTED = 10_000  # vectors may be thousands wide

_log = logging.getLogger(__name__)


def store_vectors(connection: Connection, cutoff: date | None, embedder: Embedder | None) -> None:
    """A model goes before the column. With neither, the table is left empty."""
    if embedder:
        videos = connection.execute(read_sql("sample/texts"), {"cutoff": cutoff}).fetchall()
        texts = {video: text for video, *words in videos if (text := text_of(*words).strip())}
        _store(connection, list(texts), lambda ids: embedder.embed([texts[one] for one in ids]))
        return
    query = read_sql("sample/own_vectors")
    listed = connection.execute(f"select video_id from ({query})", {"cutoff": cutoff}).fetchall()

    def own(ids: Sequence[str]) -> Any:
        chosen = f"select vector from ({query}) semi join (select unnest($ids) as video_id) "
        rows = connection.execute(
            f"{chosen} using (video_id) order by video_id", {"cutoff": cutoff, "ids": ids}
        )
        return np.stack(list(rows.fetchnumpy()["vector"]))

    _store(connection, [video for (video,) in listed], own)


def load_content(connection: Connection, items: Sequence[OwnItem]) -> Content:
    exists = "select count(*) from duckdb_tables() where schema_name || '.' || table_name = ?"
    if not (
        scalar(connection, exists, _TABLE) and scalar(connection, f"select count(*) from {_TABLE}")
    ):
        return Content(items)
    stored = connection.execute(
        f"select video_id, vector::float[] as vector from {_TABLE}"
    ).fetchnumpy()
    rows = {video: row for row, video in enumerate(stored["video_id"])}
    vectors = np.stack([*stored["vector"], np.full(DIMENSIONS, np.nan, np.float32)])
    given = vectors[[rows.get(item.item_id, -1) for item in items]]
    return Content(items, None if np.isnan(given).all() else given)


def _store(connection: Connection, ids: list[str], read: Callable[[Sequence[str]], Any]) -> None:
    """Only a batch is ever held at its full width."""
    if not ids:
        store_rows(connection, _TABLE, [])
        return
    fitted = [ids[row] for row in fitted_rows(len(ids), _MOST_FITTED)]
    progress = Progress("content", len(fitted) + len(ids), "vectors")

    def batches(some: list[str]) -> Any:
        for start in range(0, len(some), _BATCH):
            yield (vectors := read(some[start : start + _BATCH]))
            progress.advance(len(vectors))

    with one_thread("blas"):
        reduction = Reduction.fit(np.concatenate(list(batches(fitted))))
        vectors = np.concatenate([reduction.apply(batch) for batch in batches(ids)])
    if len(ids) > 1 and not vectors.any():
        raise InputError(
            f"All {len(ids):,} videos' vectors point the same way, so they say nothing of content. "
            "Check [content] model, or the videos' column `vector`."
        )
    _log.info("content: reduced %s videos' vectors to %s dimensions", f"{len(ids):,}", DIMENSIONS)
    lists = pa.FixedSizeListArray.from_arrays(vectors.ravel().astype(float), DIMENSIONS)
    replace_table(
        connection,
        _TABLE,
        pa.table({"video_id": ids, "vector": lists.cast(pa.list_(pa.float64()))}),
    )
