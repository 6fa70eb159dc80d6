"""A raw folder to write files into, and the tables that they give."""

import csv
import io
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb

from pipeline.ingest.clean import build_clean
from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.listing import list_raw
from pipeline.ingest.queries import find_queries
from pipeline.ingest.salts import Salts
from pipeline.ingest.settings import CleanSettings
from pipeline.ingest.staging import Staging
from pipeline.privacy.forgotten import NOBODY
from pipeline.storage.database import connect

Rows = list[dict[str, Any]]

COMMENTS = "comment_id,video_id,author_id,published_at,text\n"
VIDEOS = "video_id,channel_id,category_id,published_at,title,view_count\n"
NOON = "2021-03-04T12:00:00Z"


@dataclass
class Tables:
    comments: Rows
    videos: Rows
    channels: Rows
    impressions: Rows
    rejects: Rows
    files: Rows

    def file(self, name: str, kind: str | None = None) -> dict[str, Any]:
        (row,) = (row for row in self.files if row["file"] == name and kind in (None, row["kind"]))
        return row

    def refusal(self, name: str) -> str:
        row = self.file(name)
        assert row["status"] == "unreadable", row
        assert row["note"].startswith(name)
        return row["note"]


class Folder:
    def __init__(self, root: Path) -> None:
        self.raw, self.staging, self.database = root / "raw", root / "staging", root / "build.db"
        self.forgotten = NOBODY
        self._comment_ids: set[str | None] = set()

    def write(self, name: str, content: str | bytes | list[Any] | dict[str, Any]) -> None:
        if isinstance(content, list | dict):
            content = json.dumps(content, indent=1)
        path = self.raw / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def query(self, kind: str, text: str) -> None:
        path = self.raw.with_name("inputs") / f"{kind}.sql"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def build(self, columns: dict[str, Any] | None = None, **settings: Any) -> Tables:
        """Builds on what earlier builds left, and checks that no row went missing."""
        with connect(self.database) as con:
            return self._build(con, self.staging, columns, settings)

    def build_afresh(self, columns: dict[str, Any] | None = None, **settings: Any) -> Tables:
        staging = self.staging.with_name("fresh")
        shutil.rmtree(staging, ignore_errors=True)
        with duckdb.connect() as con:
            return self._build(con, staging, columns, settings)

    def _build(
        self, con: Any, staging: Path, columns: dict[str, Any] | None, settings: dict[str, Any]
    ) -> Tables:
        options = CleanSettings(**settings), ColumnSettings(**columns or {})
        add = Staging.add

        def noting_ids(stage, kind, reading_id, rows):
            for name in ("comment_id", "parent_id") if kind == "comments" else ():
                self._comment_ids.update(rows[name].to_pylist())
            add(stage, kind, reading_id, rows)

        with patch.object(Staging, "add", noting_ids):
            files = list_raw(self.raw)
            queries = find_queries(self.raw.parent, self.raw, files)
            build_clean(con, self.raw, files, staging, *options, self.forgotten, queries=queries)
        kinds = ("comments", "videos", "channels", "impressions")
        names = [*(f"clean.{kind}" for kind in kinds), "clean.rejects", "ops.files"]
        tables = Tables(
            *(con.sql(f"from {name} order by all").to_arrow_table().to_pylist() for name in names)
        )
        self._name_comments(tables, Salts.of(options[0].salt))
        for row in tables.files:
            assert row["rows_read"] == row["rows_kept"] + row["rows_rejected"], row
        for kind in kinds:
            kept = sum(row["rows_kept"] for row in tables.files if row["kind"] == kind)
            assert kept == len(getattr(tables, kind))
        return tables

    def _name_comments(self, tables: Tables, salts: Salts) -> None:
        """Put back the id that each hash stands for, so that a test can say which row it means."""
        ids = {salts.salted(f"comment:{each}"): each for each in self._comment_ids if each}
        for row in tables.comments + tables.rejects:
            for name in row.keys() & {"comment_id", "parent_id", "record_id"}:
                row[name] = ids.get(row[name], row[name])
        tables.comments.sort(key=lambda row: row["comment_id"])


def pick(rows: Rows, *names: str) -> list[Any]:
    """One column as a list, or several as tuples."""
    return [tuple(row[name] for name in names) if names[1:] else row[names[0]] for row in rows]


def as_csv(rows: Rows, **dialect: Any) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **{"lineterminator": "\n"} | dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_lines(rows: list[Any]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
