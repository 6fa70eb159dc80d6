"""Every published table, as the dbt project's YAML or a subject's `tables.yml` describes it.

A source or one of its tables names the stage that writes it as `config.meta.stage`, and what it is
made from as `config.meta.reads`. A dbt model belongs to the stage that its folder under marts/ is
named after, unless it names another in the same way.
"""

from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import pyarrow as pa
import yaml

from pipeline.orchestration.registry import SUBJECTS
from pipeline.project_files import DBT_PROJECT
from pipeline.storage.database import Connection, replace_table

_MODELS = DBT_PROJECT / "models"
PUBLISH = "publish"  # stands for a stage in the tables that publishing itself writes
_ARROW_TYPES = {
    "varchar": pa.string(),
    "varchar[]": pa.list_(pa.string()),
    "double[]": pa.list_(pa.float64()),
    "integer[]": pa.list_(pa.int32()),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}

# What each published evaluation leaves in the history schema, and where it comes from.
ARCHIVED = {
    "dataset_stats": "eval.dataset_stats",
    "long_term": "eval.long_term",
    "summary": "eval.summary",
    "comparison": "eval.comparison",
    "step_metrics": "eval.step_metrics",
    "creator_outcomes": "eval.creator_outcomes",
    "creator_impact": "eval.creator_impact",
    "group_impact": "eval.group_impact",
    "exposure_curve": "eval.exposure_curve",
    "genre_mix": "eval.genre_mix",
    "creator_alignment": "eval.creator_alignment",
    "creator_reward": "eval.creator_reward",
    "exploit_by_reward": "eval.exploit_by_reward",
    "next_genre": "eval.next_genre",
    "offline": "eval.offline",
    "viewer_alignment": "eval.viewer_alignment",
    "viewer_genres": "eval.viewer_genres",
    "distillation_gap": "eval.distillation_gap",
    "study_summary": "eval.study_summary",
    "study_comparison": "eval.study_comparison",
    "profiles": "profiles.by_model",
}


@dataclass(frozen=True)
class Column:
    name: str
    data_type: str
    description: str


@dataclass(frozen=True)
class Table:
    name: str  # with its schema
    description: str
    columns: tuple[Column, ...]
    stage: str  # the stage that writes it
    model: str | None = None  # its dbt model, if it has one
    reads: tuple[str, ...] | None = None  # the assets that it is made from, if dbt does not make it

    @property
    def arrow_schema(self) -> pa.Schema:
        return pa.schema([(c.name, _ARROW_TYPES[c.data_type.lower()]) for c in self.columns])


@cache
def tables() -> dict[str, Table]:
    found = {table.name: table for table in [*_sources(), *_marts()]}
    version = found["history.versions"].columns[:2]
    for name, origin in ARCHIVED.items():
        found[f"history.{name}"] = replace(
            found["history.versions"],
            name=f"history.{name}",
            description=f"{origin}, as each version in history.versions published it.",
            columns=version + found[origin].columns,
            reads=(origin,),
        )
    return found


def tables_of(stage: str) -> list[Table]:
    return [table for table in tables().values() if table.stage == stage]


def store_rows(connection: Connection, name: str, rows: list[dict[str, Any]]) -> None:
    """Make a described table hold these rows. Keys that are not its columns are ignored."""
    replace_table(connection, name, pa.Table.from_pylist(rows, tables()[name].arrow_schema))


def _sources() -> list[Table]:
    return [
        _table(schema, entry, _meta(source) | _meta(entry))
        for path in [*sorted((_MODELS / "sources").glob("*.yml")), *_beside_subjects()]
        for source in read_yaml(path)["sources"]
        if (schema := source.get("schema", source["name"])) != "inputs"
        for entry in source["tables"]
    ]


def _beside_subjects() -> list[Path]:
    beside = (Path(import_module(subject).__path__[0], "tables.yml") for subject in SUBJECTS)
    return [path for path in beside if path.exists()]


def _marts() -> list[Table]:
    configured = read_yaml(DBT_PROJECT / "dbt_project.yml")["models"]["creatorsim"]["marts"]
    found = []
    for path in sorted((_MODELS / "marts").rglob("*.yml")):
        folder = path.relative_to(_MODELS / "marts").parts[0]
        for entry in read_yaml(path).get("models", []):
            schema = entry.get("config", {}).get("schema") or configured[folder]["+schema"]
            found.append(_table(schema, entry, {"stage": folder} | _meta(entry), entry["name"]))
    return found


def _meta(entry: Any) -> dict[str, Any]:
    return dict(entry.get("config", {}).get("meta", {}))


def _table(schema: str, entry: Any, meta: dict[str, Any], model: str | None = None) -> Table:
    columns = (Column(c["name"], c["data_type"], c["description"]) for c in entry["columns"])
    reads = tuple(meta["reads"]) if "reads" in meta else None
    name, description = f"{schema}.{entry['name']}", entry["description"].strip()
    if "stage" not in meta:
        raise ValueError(f"The YAML of {name} must name its stage, as config.meta.stage.")
    return Table(name, description, tuple(columns), meta["stage"], model, reads)


def read_yaml(path: Path) -> Any:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(path.read_text(encoding="utf-8"), loader)
