"""Runs the dbt project in this process. Its manifest is parsed once for each install."""

import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pipeline import CACHE
from pipeline.errors import CreatorsimError
from pipeline.gates.check import Check
from pipeline.project_files import DBT_PROJECT, dbt_files
from pipeline.storage.database import connect
from pipeline.storage.folder import move_into_place

_MANIFEST, _PACKED_MANIFEST = "manifest.json", "partial_parse.msgpack"  # dbt's own names
_KEEP_SECONDS = 30 * 24 * 3600
_QUIET = ("--log-level", "none", "--log-level-file", "none")  # errors are raised instead


@dataclass(frozen=True)
class NodeResult:
    name: str  # as in the manifest
    resource_type: str  # model or test
    status: str  # success, pass, fail, or skipped after a test that failed
    failing_rows: int


def manifest_path() -> Path:
    """Return the project's manifest.json, which is parsed if the cache lacks it."""
    return _parsed() / _MANIFEST


def build_models(
    database: Path,
    select: Sequence[str],
    exclude: Sequence[str] = (),
    *,
    full_refresh: bool = False,
) -> list[NodeResult]:
    """Run `dbt build`, less unit tests. A data test that fails is a result; any error raises."""
    arguments = ["build", "--select", *select, "--exclude-resource-type", "unit_test"]
    arguments += ["--exclude", *exclude] if exclude else []
    arguments += ["--full-refresh"] if full_refresh else []
    outcome = run_dbt(database, *arguments, *_QUIET, "--no-write-json")
    _raise_errors(outcome)
    return [
        NodeResult(one.node.name, str(one.node.resource_type), str(one.status), one.failures or 0)
        for one in outcome.result.results
    ]


def checks_of(results: Iterable[NodeResult]) -> list[Check]:
    """Return the data tests that ran as a gate's checks, under dbt's names for them."""
    return [
        Check(test.name, "error", passed=True)
        if test.status == "pass"
        else Check(
            test.name,
            "error",
            passed=False,
            message=f"The dbt test {test.name} failed on {test.failing_rows:,} rows.",
        )
        for test in results
        if test.resource_type == "test" and test.status != "skipped"
    ]


def run_dbt(database: Path, *arguments: str) -> Any:
    """Run any dbt command on a build database, and return dbt's `dbtRunnerResult`."""
    # Connecting makes the file, if need be, in a way that survives a kill.
    with _environment(database), connect(database):
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager
        from dbt.cli.main import dbtRunner

        try:
            return dbtRunner(manifest=_manifest()).invoke(list(arguments))
        finally:
            DuckDBConnectionManager.close_all_connections()  # it would hold the file until exit


@cache
def model_parents() -> dict[str, list[str]]:
    """Return the tables that each model reads, by the name of its own."""
    manifest = json.loads(manifest_path().read_bytes())
    nodes = manifest["nodes"] | manifest["sources"]
    names = {key: f"{node['schema']}.{node['name']}" for key, node in nodes.items()}
    return {
        names[key]: [names[parent] for parent in node["depends_on"]["nodes"]]
        for key, node in nodes.items()
        if node["resource_type"] == "model"
    }


@contextmanager
def _environment(database: Path) -> Iterator[None]:
    """dbt takes any flag from a DBT_ variable, so those meant for other projects are set aside."""
    ambient = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    ours = {
        "DBT_PROJECT_DIR": DBT_PROJECT,
        "DBT_PROFILES_DIR": DBT_PROJECT,
        "DBT_TARGET_PATH": database.parent / "dbt" / "target",
        "DBT_LOG_PATH": database.parent / "dbt" / "logs",
        "DBT_BUILD_DATABASE": database,
    }
    os.environ.update({name: str(path) for name, path in ours.items()})
    try:
        yield
    finally:
        for name in ours:
            del os.environ[name]
        os.environ.update(ambient)


def _raise_errors(outcome: Any) -> None:
    if outcome.exception:
        raise CreatorsimError(f"dbt failed: {outcome.exception}")
    results = getattr(outcome.result, "results", [])
    if errors := [result.message for result in results if result.status == "error"]:
        raise CreatorsimError("dbt failed: " + "\n".join(errors))


@cache
def _manifest() -> Any:
    from dbt.contracts.graph.manifest import Manifest
    from dbt.parser.manifest import extended_mashumuro_decoder

    packed = (_parsed() / _PACKED_MANIFEST).read_bytes()
    manifest = Manifest.from_msgpack(packed, decoder=extended_mashumuro_decoder)
    manifest.build_flat_graph()
    return manifest


@cache
def _parsed() -> Path:
    """Return a folder in the user's cache, named by all that the manifest depends on."""
    digest = sha256(f"{version('dbt-core')} {version('dbt-duckdb')}".encode())
    for file in dbt_files():
        digest.update(os.fsencode(file.relative_to(DBT_PROJECT)) + file.read_bytes())
    folder = CACHE / "dbt" / digest.hexdigest()[:16]
    if not all((folder / name).exists() for name in (_MANIFEST, _PACKED_MANIFEST)):
        folder.mkdir(parents=True, exist_ok=True)
        _parse_into(folder)
        for other in folder.parent.iterdir():
            with suppress(FileNotFoundError):  # another process may be clearing them too
                if time.time() - other.stat().st_mtime > _KEEP_SECONDS:
                    shutil.rmtree(other)
    return folder


def _parse_into(folder: Path) -> None:
    with TemporaryDirectory(dir=folder) as draft, _environment(Path(draft) / "build.duckdb"):
        from dbt.cli.main import dbtRunner

        _raise_errors(dbtRunner().invoke(["parse", *_QUIET]))
        for name in (_PACKED_MANIFEST, _MANIFEST):
            move_into_place(Path(draft) / "dbt" / "target" / name, folder / name)
