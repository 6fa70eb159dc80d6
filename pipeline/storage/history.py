"""Every published evaluation, kept as Parquet so that it outlives the data that it came from."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, literal, load_parquet, replace_table
from pipeline.storage.folder import move_into_place
from pipeline.storage.tables import ARCHIVED, tables

_RECORD = "version.json"


@dataclass(frozen=True)
class History:
    folder: Path

    def data_versions(self) -> list[str]:
        """Newest first."""
        return [self._record(folder)["data_version"] for folder in reversed(self._versions())]

    def add(self, connection: Connection, data_version: str) -> None:
        """Archive the evaluation in `connection`, unless it equals the last one."""
        versions = self._versions()
        record = {"data_version": data_version, "contents": _contents(connection)}
        if versions and self._record(versions[-1]) == record:
            return
        number = int(versions[-1].name) + 1 if versions else 1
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

    def load(self, connection: Connection) -> None:
        for name in ["versions", *ARCHIVED]:
            table = tables()[f"history.{name}"]
            replace_table(connection, table.name, table.arrow_schema.empty_table())
            files = [folder / f"{name}.parquet" for folder in self._versions()]
            load_parquet(connection, table.name, [str(file) for file in files if file.exists()])

    def _versions(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]*/"))

    def _record(self, folder: Path) -> dict[str, str]:
        record: dict[str, str] = json.loads((folder / _RECORD).read_text(encoding="utf-8"))
        return record


def _contents(connection: Connection) -> str:
    rows = " union all ".join(f"select t::varchar as text from {t} t" for t in ARCHIVED.values())
    digest = f"select md5(string_agg(text, '' order by text)) from ({rows})"
    return str(connection.execute(digest).fetchall()[0][0])
