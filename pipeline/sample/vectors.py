"""Videos' vectors from an embedding model or from the user's own column, stored once."""

import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import date

import numpy as np
import pyarrow as pa

from pipeline.agents.language import Embedder
from pipeline.errors import InputError
from pipeline.progress import Progress
from pipeline.project_files import read_sql
from pipeline.simulation.arrays import Floats, Vectors
from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import Connection, replace_table, scalar
from pipeline.storage.tables import store_rows
from pipeline.world.content.encoder import Content, text_of
from pipeline.world.content.space import DIMENSIONS, Reduction, fitted_rows

_TABLE = "models.item_vectors"
_BATCH = 2048
_MOST_FITTED = 10_000  # vectors may be thousands wide

Batches = Iterator[tuple[list[str], Floats]]  # videos' ids, and their vectors at full width
Reader = Callable[[list[str]], Batches]

_log = logging.getLogger(__name__)


def store_vectors(connection: Connection, cutoff: date | None, embedder: Embedder | None) -> None:
    """A model goes before the column. With neither, the table is left empty."""
    ids, read = _embedded(connection, cutoff, embedder) if embedder else _own(connection, cutoff)
    if not ids:
        store_rows(connection, _TABLE, [])
        return
    chosen = [ids[row] for row in fitted_rows(len(ids), _MOST_FITTED)]
    by_id = {one: row for some, rows in read(chosen) for one, row in zip(some, rows, strict=True)}
    fitted = np.array([by_id[one] for one in chosen])
    with one_thread("blas"):
        reduction = Reduction.fit(fitted)
        parts = [_table(some, reduction.apply(rows)) for some, rows in read(ids)]
        if not reduction.apply(fitted).any():
            raise InputError(
                f"The vectors of all {len(ids):,} videos that have one point the same way, so they "
                "say nothing of content. Check [content] model, or the videos' column `vector`."
            )
    replace_table(connection, _TABLE, pa.concat_tables(parts).sort_by("video_id"))
    _log.info("content: reduced %s videos' vectors to %s dimensions", f"{len(ids):,}", DIMENSIONS)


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


def _embedded(
    connection: Connection, cutoff: date | None, embedder: Embedder
) -> tuple[list[str], Reader]:
    videos = connection.execute(read_sql("sample/texts"), {"cutoff": cutoff}).fetchall()
    texts = {video: text for video, *words in videos if (text := text_of(*words).strip())}

    def read(ids: list[str]) -> Batches:
        progress = Progress("content", len(ids), "videos")
        for start in range(0, len(ids), _BATCH):
            some = ids[start : start + _BATCH]
            yield some, embedder.embed([texts[video] for video in some])
            progress.advance(len(some))

    return list(texts), read


def _own(connection: Connection, cutoff: date | None) -> tuple[list[str], Reader]:
    def read(ids: list[str]) -> Batches:
        query = "select video_id, vector from clean.videos where video_id in (select unnest(?))"
        for batch in connection.sql(query, params=[ids]).to_arrow_reader(_BATCH):
            if len(batch):
                rows = batch["vector"].flatten().to_numpy().reshape(len(batch), -1)
                yield batch["video_id"].to_pylist(), rows

    listed = connection.execute(read_sql("sample/with_vectors"), {"cutoff": cutoff}).fetchall()
    return [video for (video,) in listed], read


def _table(ids: list[str], vectors: Vectors) -> pa.Table:
    lists = pa.FixedSizeListArray.from_arrays(vectors.ravel().astype(float), DIMENSIONS)
    return pa.table({"video_id": ids, "vector": lists.cast(pa.list_(pa.float64()))})
