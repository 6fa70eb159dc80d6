"""Runs the dbt project in this process. What dbt parses and compiles is kept for each install."""

import json
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from pipeline import CACHE
from pipeline.errors import CreatorsimError
from pipeline.project_files import DBT_PROJECT, dbt_files
from pipeline.storage.database import connect
from pipeline.storage.folder import move_into_place

_MANIFEST = "partial_parse.msgpack"  # dbt's own name for it
_MODELS = "models.json"  # what we need of the manifest, since dbt takes seconds to import
_KEEP_SECONDS = 30 * 24 * 3600


def build_models(database: Path, select: Sequence[str], exclude: Sequence[str] = ()) -> None:
    """dbt builds a selection the first time. After that, the statements that it sent are repeated.

    They depend on the project alone, and dbt takes longer to start than a small build takes.
    """
    arguments = ["run", "--select", *select, *(["--exclude", *exclude] if exclude else [])]
    kept = _parsed() / f"run-{sha256(json.dumps(arguments).encode()).hexdigest()[:16]}.json"
    if kept.exists() and _repeat(database, json.loads(kept.read_bytes())):
        return
    nodes = [result.node for result in run_dbt(database, *arguments).results]
    sent = {node.name: Path(node.build_path).read_text(encoding="utf-8") for node in nodes}
    with TemporaryDirectory(dir=kept.parent) as scratch:
        (draft := Path(scratch) / kept.name).write_text(json.dumps(sent), encoding="utf-8")
        move_into_place(draft, kept)


def _repeat(database: Path, statements: dict[str, str]) -> bool:
    """False where dbt must look at the database, as when a view of old is now a table."""
    with connect(database) as connection:
        for model, statement in statements.items():
            try:
                connection.execute(f"begin; {statement}; commit")
            except duckdb.CatalogException:
                return False
            except duckdb.Error as error:
                raise CreatorsimError(f"The dbt model {model} failed: {error}") from error
    return True


def run_dbt(database: Path, *arguments: str) -> Any:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager

    manifest = _manifest()
    with connect(database):  # which makes the file, if need be, in a way that survives a kill
        try:
            return _invoke(database, manifest, *arguments)
        finally:
            DuckDBConnectionManager.close_all_connections()  # it would hold the file until exit


@cache
def models() -> dict[str, dict[str, Any]]:
    """By table, the `sql` of each model, the tables that it `reads`, and whether it `is_by_run`."""
    return dict(json.loads((_parsed() / _MODELS).read_text(encoding="utf-8")))


def _invoke(database: Path, manifest: Any, *arguments: str) -> Any:
    from dbt.cli.main import dbtRunner

    scratch = database.parent / "dbt"
    os.environ["CREATORSIM_BUILD_DATABASE"] = str(database)
    options = {
        "--project-dir": DBT_PROJECT,
        "--profiles-dir": DBT_PROJECT,
        "--target-path": scratch / "target",
        "--log-path": scratch / "logs",
        "--log-level": "none",
        "--log-level-file": "warn",
    }
    flags = [str(part) for pair in options.items() for part in pair]
    flags += ["--no-write-json", "--no-version-check"]
    outcome = dbtRunner(manifest=manifest).invoke([*arguments, *flags])
    if not outcome.success:
        results = getattr(outcome.result, "results", [])
        failures = [result.message for result in results if result.status in ("error", "fail")]
        cause = outcome.exception or "\n".join(failures)
        raise CreatorsimError(f"dbt failed: {cause}\nIts log is in {scratch / 'logs'}.")
    return outcome.result


@cache
def _manifest() -> Any:
    from dbt.contracts.graph.manifest import Manifest
    from dbt.parser.manifest import extended_mashumuro_decoder

    packed = (_parsed() / _MANIFEST).read_bytes()
    manifest = Manifest.from_msgpack(packed, decoder=extended_mashumuro_decoder)
    manifest.build_flat_graph()
    return manifest


@cache
def _parsed() -> Path:
    """A folder in the user's cache, named by all that the manifest depends on."""
    digest = sha256(f"{version('dbt-core')} {version('dbt-duckdb')}".encode())
    for file in dbt_files():
        digest.update(os.fsencode(file) + file.read_bytes())
    folder = CACHE / "dbt" / digest.hexdigest()[:16]
    if not all((folder / name).exists() for name in (_MANIFEST, _MODELS)):
        folder.mkdir(parents=True, exist_ok=True)
        _parse_into(folder)
        for other in folder.parent.iterdir():
            with suppress(FileNotFoundError):  # another process may be clearing them too
                if time.time() - other.stat().st_mtime > _KEEP_SECONDS:
                    shutil.rmtree(other)
    return folder


def _parse_into(folder: Path) -> None:
    with TemporaryDirectory(dir=folder) as name:
        draft = Path(name)
        manifest = _invoke(draft / "build.duckdb", None, "parse", "--partial-parse")
        names = {
            key: f"{node.schema}.{node.name}"
            for key, node in (manifest.nodes | manifest.sources).items()
        }
        described = {
            names[key]: {
                "sql": node.raw_code,
                "reads": [names[n] for n in node.depends_on_nodes],
                "is_by_run": node.config.materialized == "by_run",
            }
            for key, node in manifest.nodes.items()
            if node.resource_type == "model"
        }
        (draft / _MODELS).write_text(json.dumps(described), encoding="utf-8")
        for file in (draft / "dbt" / "target" / _MANIFEST, draft / _MODELS):
            move_into_place(file, folder / file.name)
