"""Brings a folder from before secret salts under its secret, with no need of the raw files.

Hashing twice would lose people. So every changed file is first written aside, one rename commits
them all, and what follows that can be repeated after a kill.
"""

import json
import logging
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb.func import PythonUDFType

from pipeline.credentials import is_secret_name, remembered
from pipeline.ingest.salts import Salts
from pipeline.llm.store import CallStore
from pipeline.privacy.erasure import files, tables
from pipeline.privacy.erasure.events import compact, erase_from_events
from pipeline.privacy.erasure.person import Person
from pipeline.privacy.ids import HASH
from pipeline.privacy.secret import stamp_of
from pipeline.privacy.tracing import raw_authors, raw_sources
from pipeline.settings.scenario import as_shown, as_text
from pipeline.storage.database import Connection, connect
from pipeline.storage.folder import DataFolder, move_into_place, write_atomically
from pipeline.storage.project import Project
from pipeline.storage.rewriting import identifier, qualified, rewritten, text_columns

_HASH = re.compile(rf"\b{HASH.pattern}\b")
_SWEPT = re.compile(r"\+([\w.-]+)=([\w.-]+)")
_WITH_VIEWERS = {
    *("author_id", "user_id", "viewer_id", "sender_id", "recipient_id", "contact_id"),
    *("agent_id", "person_id", "donor_id", "subject"),  # or creators, or respondents
    *("value", "message"),  # a setting or a check may name some
}
# Raw ids, and digests of something that holds a guessable hash.
_PREFIXES = {
    **dict.fromkeys(["comment_id", "parent_id", "record_id"], "comment"),
    "slate_id": "slate",
    "request_id": "request",
}
_NEVER_HASHED = ("channel_id", "creator_id", "respondent_id")
_PLAN = "plan.json"

_Change = Callable[[pa.Array], pa.Array]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Keys:
    salts: Salts
    kept: set[str]  # these look like a guessable hash, and are not one

    def in_text(self, text: str) -> str:
        return _HASH.sub(lambda m: m[0] if m[0] in self.kept else self.salts.rekeyed(m[0]), text)

    def in_name(self, scenario: str) -> str:
        """A sweep put each value into its scenarios' names, a key or a password too."""
        starts = [re.sub(r"[^\w.-]+", "_", secret)[:6] for secret in remembered()]

        def hidden(found: re.Match[str]) -> str:
            if is_secret_name(found[1]) or any(start in found[2] for start in starts):
                return f"+{found[1]}=hidden-{self.salts.rekeyed(found[2])[:6]}"
            return found[0]

        return _SWEPT.sub(hidden, scenario)

    def of_column(self, name: str) -> _Change | None:
        if name in _PREFIXES:
            return _each(lambda value: self.salts.salted(f"{_PREFIXES[name]}:{value}"))
        if name in ("scenario", "baseline"):
            return _each(self.in_name)
        return _each(self.in_text) if name in _WITH_VIEWERS else None


def rekey(project: Project, salts: Salts, *, had_secret: bool) -> None:
    folder = project.folder
    works = [each.work for each in _both(folder)]
    has_work = any(any(w.glob(name)) for w in works for name in ("*.duckdb", "*.sqlite", "runs"))
    # A warehouse that is left beside a secret, with work/ deleted, was made under that secret.
    if not has_work and (had_secret or not folder.warehouse.exists()):
        write_atomically(folder.secret_stamp, stamp_of(salts))
        return
    if finish_rekeying(folder):
        return
    _log.info("Re-keying the stored hashes with this folder's new secret, %s.", folder.secret)
    keys, draft = _Keys(salts, _not_guessable(project, salts)), _draft(folder)
    draft.mkdir()
    for work in works:
        for place in [*work.glob("runs/[!.]*/"), *work.glob("history/[0-9]*/")]:
            _rekey_folder(place, draft / place.relative_to(folder.root), keys)
    if folder.warehouse.exists():
        _rekey_warehouse(folder.warehouse, draft, keys)
    subjects = {each: keys.in_text(each) for work in works for each in _subjects(work)}
    changed = {old: new for old, new in subjects.items() if old != new}
    write_atomically(draft / _PLAN, json.dumps({"stamp": stamp_of(salts), "subjects": changed}))
    draft.rename(_ready(folder))
    finish_rekeying(folder)


def finish_rekeying(folder: DataFolder) -> bool:
    """Complete one that was committed and say so, or drop one that was not."""
    ready = _ready(folder)
    shutil.rmtree(_draft(folder), ignore_errors=True)
    if not (ready / _PLAN).exists():
        shutil.rmtree(ready, ignore_errors=True)
        return False
    plan = json.loads((ready / _PLAN).read_bytes())
    for file in sorted(filter(Path.is_file, ready.rglob("*"))):
        if file.name != _PLAN:
            move_into_place(file, folder.root / file.relative_to(ready))
    for each in _both(folder):
        _rename_subjects(each.work, plan["subjects"])
    erase_from_events(folder.dagster_home, Person())
    start_afresh(folder, plan["stamp"])
    shutil.rmtree(ready)
    return True


def start_afresh(folder: DataFolder, stamp: str) -> None:
    """Drop what holds other hashes and is made again. A warehouse is a copy of the build's file."""
    for each in _both(folder):
        for unfinished in list(each.work.glob("runs/.draft-*")):
            shutil.rmtree(unfinished)
        files.clear_caches(each.work, but=["embeddings.sqlite*", "runs/*.failed"])
        tables.reset_build(each, Person(), set())
    write_atomically(folder.secret_stamp, stamp)


def _not_guessable(project: Project, salts: Salts) -> set[str]:
    """Other ids of the same shape, and the hashes that the user's own salt still gives."""
    kept = set()
    if salts.is_own:
        kept = set(map(salts.salted, raw_authors(raw_sources([project], is_data=True), salts)))
    with suppress(duckdb.Error), connect(project.folder.warehouse, read_only=True) as connection:
        for table, columns in text_columns(connection).items():
            for name in set(columns) & {*_NEVER_HASHED}:
                query = f"select distinct {name} from {qualified(table)} where strlen({name}) = 20"
                kept |= {value for (value,) in connection.execute(query).fetchall()}
    return kept


def _rekey_folder(folder: Path, draft: Path, keys: _Keys) -> None:
    sizes = {}
    for file in folder.glob("*.parquet"):
        try:
            _rekey_file(file, draft / file.name, keys)
        except pa.ArrowInvalid:  # it is damaged, and is never loaded
            (draft / file.name).unlink(missing_ok=True)
        if (draft / file.name).exists():
            sizes[file.name] = (draft / file.name).stat().st_size
    with suppress(FileNotFoundError, ValueError):
        record = json.loads((folder / "run.json").read_bytes())
        if sizes:
            record["scenario"] = keys.in_name(record["scenario"])
            record |= {"files": record["files"] | sizes} if "files" in record else {}
            write_atomically(draft / "run.json", json.dumps(record))


def _rekey_file(file: Path, draft: Path, keys: _Keys) -> None:
    with pq.ParquetFile(file) as source:
        schema = source.schema_arrow
        changes = {n: new for n in files.text_columns(schema) if (new := keys.of_column(n))}
        if file.stem == "run_settings":
            settings = source.read().to_pylist()
            for row in settings:
                row["value"] = keys.in_text(_without_keys(row["key"], row["value"]))
            draft.parent.mkdir(parents=True, exist_ok=True)
            pq.write_table(pa.Table.from_pylist(settings, schema), draft)
            return
        if not changes:
            return
        draft.parent.mkdir(parents=True, exist_ok=True)
        with pq.ParquetWriter(draft, schema, compression="zstd") as writer:
            for rows in map(source.read_row_group, range(source.num_row_groups)):
                columns = [changes[n](rows[n]) if n in changes else rows[n] for n in schema.names]
                writer.write_table(pa.table(columns, schema=schema))


def _without_keys(key: str, text: str) -> str:
    value: object = text
    if text.startswith(("{", "[")) or text.isdecimal() or text in ("true", "false", "null"):
        with suppress(ValueError):
            value = json.loads(text)
    return text if as_shown({key: value}) == {key: value} else as_text({key: value})[key]


def _rekey_warehouse(warehouse: Path, draft: Path, keys: _Keys) -> None:
    try:
        connect(warehouse, read_only=True).close()
    except duckdb.Error:  # it is damaged, and the next publication replaces it
        return
    copy = shutil.copyfile(warehouse, draft / warehouse.name)
    with rewritten(copy, draft, afresh=True) as connection:
        for name in (*_WITH_VIEWERS, *_PREFIXES):
            if change := keys.of_column(name):
                _rekey_columns(connection, name, change)


def _rekey_columns(connection: Connection, name: str, change: _Change) -> None:
    connection.create_function(
        f"new_{name}", change, ["varchar"], "varchar", type=PythonUDFType.ARROW
    )
    for table, columns in text_columns(connection).items():
        if name in columns:
            column = identifier(name)
            # A rejected video or channel is listed by its own id.
            rows = "kind in ('comments', 'impressions')" if name == "record_id" else "true"
            connection.execute(
                f"update {qualified(table)} set {column} = new_{name}({column}) where {rows}"
            )


def _subjects(work: Path) -> list[str]:
    if not (store := CallStore(work / "llm.sqlite")).path.exists():
        return []
    query = "SELECT subject FROM calls UNION SELECT value FROM links, json_each(quotes)"
    with store.transaction() as database:
        return [subject for (subject,) in database.execute(query) if subject]


def _rename_subjects(work: Path, new: dict[str, str]) -> None:
    if not new or not (store := CallStore(work / "llm.sqlite")).path.exists():
        return
    with store.transaction() as database:
        database.create_function(
            "renamed", 1, lambda text: text and _HASH.sub(lambda m: new.get(m[0], m[0]), text)
        )
        database.execute("UPDATE calls SET subject = renamed(subject)")
        database.execute("UPDATE links SET quotes = renamed(quotes)")
        compact(database)


def _each(change: Callable[[str], str]) -> _Change:
    def changed(column: pa.Array) -> pa.Array:
        old = column.unique().drop_null()
        new = pa.array(map(change, old.to_pylist()), column.type)
        return new.take(pc.index_in(column, old))

    return changed


def _both(folder: DataFolder) -> list[DataFolder]:
    return [DataFolder(folder.root, is_demo) for is_demo in (False, True)]


def _draft(folder: DataFolder) -> Path:
    return folder.root / "work" / "rekeying.draft"


def _ready(folder: DataFolder) -> Path:
    return folder.root / "work" / "rekeying"
