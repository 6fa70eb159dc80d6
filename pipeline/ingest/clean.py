"""Raw files to the `clean` tables: read what is new into staging, then merge."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import duckdb
import pyarrow as pa

from pipeline.ingest import table_formats, units
from pipeline.ingest.announce import announce
from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.exclusions import NOBODY, YOUTUBE_ROLES, Exclusions, Screen
from pipeline.ingest.listing import READER_VERSION, RawFile, is_stray
from pipeline.ingest.merge import merge
from pipeline.ingest.queries import Query
from pipeline.ingest.readers import creagent, headers
from pipeline.ingest.readers.detect import read_batches
from pipeline.ingest.readers.drafts import offer_query
from pipeline.ingest.readers.file_names import NO_VIDEO_ID
from pipeline.ingest.rows import Doubt, NotData, Source, Unreadable
from pipeline.ingest.salts import Salts
from pipeline.ingest.settings import CleanSettings
from pipeline.ingest.staging import Reading, Staging
from pipeline.ingest.values.typed import Converter

_LOG = pa.schema(
    dict.fromkeys(["file", "format", "kind", "status", "note"], pa.string())
    | {"rows_read": pa.int64(), "unused_columns": pa.list_(pa.string())}
)


def build_clean(
    con: duckdb.DuckDBPyConnection,
    raw: Path,
    files: list[RawFile],
    staging: Path,
    settings: CleanSettings,
    columns: ColumnSettings,
    forgotten: Exclusions = NOBODY,
    salts: Salts | None = None,
    queries: Sequence[Query] = (),
) -> None:
    """Leaves `clean.*` and `ops.files` current. A bad file is logged there, and does not raise."""
    salts = salts or Salts.of(settings.salt)
    with (
        closing(
            Staging(staging, _fingerprint(settings, columns, forgotten, salts), salts)
        ) as stage,
        forgotten.screening(salts) as screen,
    ):
        earlier, readings = stage.manifest.readings, {}
        verdicts = _not_to_read(files, queries)
        sources = [(file, Source(raw / file.path, settings, columns)) for file in files]
        sources += [
            (RawFile(q.name, 0, 0), Source(q.path, settings, columns, query=q)) for q in queries
        ]
        for file, source in sources:
            name = file.path.encode(errors="backslashreplace").decode()  # it may not be Unicode
            name = forgotten.masked(name)
            verdict, reading = verdicts.get(file.path), earlier.get(name)
            digest = source.query.digest if source.query else ""
            version = file.size, file.modified_ns, digest + str(verdict or "")
            if reading is None or not _still_holds(reading, version):
                reading = _read(file, source, verdict, stage, screen, forgotten)
                reading.digest = version[2]
            readings[name] = reading
        stage.manifest.readings = readings
        stage.save()
        judged = _judged_together(readings, stage, forgotten)
        merge(con, stage, _with_rows(judged), _log(judged), salts, settings.set_aside)
        stage.prune(set(_with_rows(readings)))
    announce(judged)


def _fingerprint(
    settings: CleanSettings, columns: ColumnSettings, forgotten: Exclusions, salts: Salts
) -> str:
    deciding = [
        READER_VERSION,
        salts.salted("staging"),
        settings.model_dump(exclude={"max_reject_share", "set_aside"}),
        columns.headers(),
        forgotten.fingerprint(*YOUTUBE_ROLES),
    ]
    return hashlib.sha256(json.dumps(deciding).encode()).hexdigest()


def _not_to_read(files: list[RawFile], queries: Sequence[Query]) -> dict[str, Exception]:
    """Return the verdict on each file or query that is decided by what lies around it."""
    in_tables = table_formats.verdicts(files)
    verdicts: dict[str, Exception] = {
        file.path: NotData(f"is read by {query.name}.") for query in queries for file in query.files
    }
    for query in queries:
        if any(file.path in in_tables for file in query.files):
            verdicts[query.name] = NotData("reads a table that is refused.")
    return verdicts | in_tables


def _still_holds(reading: Reading, version: tuple[int, int, str]) -> bool:
    # A file can become readable without changing, as when its permissions are corrected.
    is_same = (reading.size, reading.modified_ns, reading.digest) == version
    return is_same and reading.status != "unreadable"


def _read(
    file: RawFile,
    source: Source,
    verdict: Exception | None,
    stage: Staging,
    screen: Screen,
    forgotten: Exclusions,
) -> Reading:
    reading = Reading(
        id=secrets.randbits(63), size=file.size, modified_ns=file.modified_ns, status="read"
    )
    converter = Converter(source, lambda: read_batches(replace(source)))
    try:
        if verdict:
            raise verdict.with_traceback(None)
        if is_stray(file):
            raise NotData("is not a data file, by its name.")
        for batch in read_batches(source):
            reading.rows[batch.kind] = reading.rows.get(batch.kind, 0) + len(batch)
            if len(batch):
                stage.add(batch.kind, reading.id, screen(batch.kind, converter.table(batch)))
        if not reading.rows:
            raise NotData("holds no rows.")
        lost = [
            f"Values of {column} that were not understood and are left empty: {count}."
            for column, count in (+source.unparsed).items()
        ]
        reading.note = " ".join(sorted([*source.notes, *lost])) or None
        reading.unused_columns = [
            forgotten.masked(c) for c, is_so in source.unused.items() if is_so
        ]
        reading.lengths = source.lengths
        reading.doubtful_video_id = source.doubtful_video_id if any(reading.rows.values()) else None
    except NotData as reason:
        reading.status, reading.note = "skipped", str(reason)
    except Unreadable as cause:
        note = str(cause)
        if isinstance(cause, Doubt):
            note += offer_query(source, file.path, cause.draft)
        reading.status, reading.note = "unreadable", forgotten.masked(note)
    reading.format = source.format
    return reading


def _judged_together(
    readings: dict[str, Reading], stage: Staging, forgotten: Exclusions
) -> dict[str, Reading]:
    """Refuses the files that are of no use without another."""
    read = [reading for reading in readings.values() if reading.status == "read"]
    kinds = {kind for reading in read for kind, count in reading.rows.items() if count}
    has_providers = any(reading.format == creagent.PROVIDERS for reading in readings.values())
    is_in_doubt = any(reading.doubtful_video_id for reading in read)
    videos = stage.video_ids({reading.id for reading in read}) if is_in_doubt else set()
    refusals = units.implausible(readings, stage)
    for name, reading in readings.items():
        doubtful = reading.doubtful_video_id
        if doubtful and doubtful not in videos and not forgotten.holds("video", doubtful):
            refusals[name] = NO_VIDEO_ID.format(f" (no known video has the id {doubtful})")
        if reading.format == creagent.USERS and reading.status == "read" and not has_providers:
            refusals[name] = creagent.NEEDS_PROVIDERS
        if reading.format == headers.KAGGLE_COMMENTS and "comments" not in kinds:
            refusals[name] = f"{reading.note} Add comments that name their author."
    return readings | {
        name: readings[name].model_copy(update={"status": "unreadable", "note": note})
        for name, note in refusals.items()
    }


def _with_rows(readings: dict[str, Reading]) -> dict[int, str]:
    return {
        reading.id: name
        for name, reading in readings.items()
        if reading.status == "read" and any(reading.rows.values())
    }


def _log(readings: dict[str, Reading]) -> pa.Table:
    """The reader's half of `ops.files`."""
    rows: list[dict[str, object]] = []
    for name, reading in readings.items():
        row = {"file": name, **reading.model_dump(include={"format", "status", "note"})}
        if reading.status == "read":
            row["unused_columns"] = reading.unused_columns or None
            rows += [row | {"kind": kind, "rows_read": n} for kind, n in reading.rows.items()]
        else:
            rows.append(row | {"note": f"{name} {reading.note}", "rows_read": 0})
    return pa.Table.from_pylist(rows, _LOG)
