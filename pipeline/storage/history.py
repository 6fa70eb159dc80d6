"""Every published evaluation, kept as Parquet so that it outlives the data that it came from."""

import json
import logging
import os
import shutil
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from pipeline.project_files import read_sql
from pipeline.storage.database import (
    Connection,
    is_whole_parquet,
    literal,
    load_parquet,
    replace_table,
)
from pipeline.storage.folder import move_into_place
from pipeline.storage.stamps import put_stamps, take_stamps
from pipeline.storage.tables import ARCHIVED, tables

_RECORD = "version.json"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class History:
    folder: Path

    def data_versions(self) -> list[str]:
        """Newest first."""
        records = filter(None, map(self._record, reversed(self._versions())))
        return [record["data_version"] for record in records]

    def add(self, connection: Connection, data_version: str) -> None:
        """Archive the evaluation in `connection`, unless it equals the last one."""
        versions = self._versions()
        record = {"data_version": data_version, "contents": _contents(connection)}
        number = int(versions[-1].name) + 1 if versions else 1
        if versions and self._record(versions[-1]) == record:
            if all(map(is_whole_parquet, versions[-1].glob("*.parquet"))):
                return
            _log.warning("%s is damaged, so it is written again.", versions[-1])
            shutil.rmtree(versions[-1])
            number -= 1
        draft = self.folder / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        newest = f"""(
            from ({read_sql("publish/data_through")})
            cross join (select cutoff from inputs.sample_settings)
        )"""
        for name, origin in {"versions": newest, **ARCHIVED}.items():
            connection.execute(
                f"copy (select {number} as version, {literal(data_version)} as data_version, * "
                f"from {origin}) to {literal(str(draft / f'{name}.parquet'))}"
            )
        (draft / _RECORD).write_text(json.dumps(record), encoding="utf-8")
        move_into_place(draft, self.folder / f"{number:06}")

    def load(self, connection: Connection, release: str) -> None:
        """Into the build database. If all that `release` loaded is unchanged, only the rest."""
        stamps = {f"{release} {_stamp(folder)}": folder for folder in self._versions()}
        held = take_stamps(connection, "loaded_history")
        held = held if held <= stamps.keys() else set()
        new, is_whole = [folder for stamp, folder in stamps.items() if stamp not in held], True
        for name in ["versions", *ARCHIVED]:
            if not held:
                empty = tables()[f"history.{name}"].arrow_schema.empty_table()
                replace_table(connection, f"history.{name}", empty)
            files = [file for folder in new if (file := folder / f"{name}.parquet").exists()]
            whole = list(filter(is_whole_parquet, files))
            load_parquet(connection, f"history.{name}", list(map(str, whole)))
            for file in sorted({*files} - {*whole}):
                _log.warning("%s is damaged, and left out. Restore it, or delete it.", file)
                is_whole = False
        if is_whole:  # or the next publication would be silent about it
            put_stamps(connection, "loaded_history", stamps)

    def _versions(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]*/"))

    def _record(self, folder: Path) -> dict[str, str] | None:
        try:
            return dict(json.loads((folder / _RECORD).read_bytes()))
        except (FileNotFoundError, ValueError):  # its tables are still read
            return None


def _stamp(folder: Path) -> str:
    with os.scandir(folder) as files:
        found = sorted((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files)
    return f"{folder.name} {sha256(repr(found).encode()).hexdigest()[:16]}"


def _contents(connection: Connection) -> str:
    rows = " union all ".join(f"select t::varchar as text from {t} t" for t in ARCHIVED.values())
    digest = f"select md5(string_agg(text, '' order by text)) from ({rows})"
    return str(connection.execute(digest).fetchall()[0][0])
