"""The specs of the assets: the tables that a project uses, and what each is made from.

Which clean tables have rows is known from the last publication. A stage that turns out to have
work, and has no asset yet, is built by the step that needs it. An asset's code version is the
fingerprint of all behind its stage, and its data version is the receipt.
"""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, dbt_assets

from pipeline.ingest.listing import RawFile
from pipeline.orchestration.declaration import Stage
from pipeline.orchestration.graph import STAGES, inputs_of
from pipeline.orchestration.metadata import key_of, name_of
from pipeline.orchestration.versions import Versions
from pipeline.orchestration.watch import COLLECTED_FILES, has_unpublished_data
from pipeline.storage.dbt import manifest_path
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.project import Project
from pipeline.storage.publication import Publication
from pipeline.storage.tables import ARCHIVED, PUBLISH, Table, tables, tables_of

COLLECTED = dg.AssetKey(["raw", "youtube_api"])
SIMULATIONS = dg.AssetKey(["sim", "simulations"])
DBT_FILE = "dbt_file"  # in a model's metadata: its path in the dbt project

_USUAL_TABLES = ("clean.videos", "clean.comments")


def expected_tables(project: Project) -> set[str]:
    """The tables that had rows at the last publication, or are likely to at the next."""
    last = Publication.current(project.folder)
    filled = set(last.filled if last and last.filled else _USUAL_TABLES)
    if project.settings.scenarios and has_unpublished_data(project):
        filled |= {*_USUAL_TABLES}  # the delivery may bring what the scenarios lacked
    return filled | ({"panel.questions"} if "panel" in project.settings.model_fields_set else set())


class Lineage:
    def __init__(self, project: Project, unused: Collection[str]) -> None:
        """`unused` are tables that these settings and this data leave empty. They get no asset."""
        self.project, self.settings = project, project.settings
        self.collects = bool(self.settings.collect.channels) and not project.folder.is_demo
        self.versions = Versions(_WithoutCollected.of(project) if self.collects else project)
        filled = expected_tables(project)
        idle = [name for name, stage in STAGES.items() if stage.is_idle(self.settings, filled)]
        used = {name for name, t in tables().items() if t.stage not in idle} - set(unused)
        self.used = used - {f"history.{n}" for n, origin in ARCHIVED.items() if origin not in used}
        self.stages = [name for name in STAGES if self.tables(name)]
        self._manifest = json.loads(manifest_path().read_bytes())
        self._translator = _Translator()

    def tables(self, stage: str) -> list[Table]:
        return [table for table in tables_of(stage) if table.name in self.used]

    def specs(self, stage: Stage, models: Iterable[dg.AssetSpec] = ()) -> list[dg.AssetSpec]:
        """A stage's dbt `models`, and the tables that it writes from Python."""
        specs = [*models, *(_spec(table) for table in self.tables(stage.name) if not table.model)]
        own, sources = {spec.key for spec in specs}, self.sources(stage.name)
        unread = stage.unread_inputs(self.settings)
        known = own | {key_of(name) for name in self.used if tables()[name].stage not in unread}
        known |= {SIMULATIONS, COLLECTED} if self.collects else {SIMULATIONS}
        deps = {spec.key: {dep.asset_key for dep in spec.deps} & known for spec in specs}
        # Dagster orders the steps by the lineage, so that must lead back to each of the inputs.
        read = {name_of(key) for parents in deps.values() for key in parents}
        covered = {tables()[name].stage for name in read & self.used}
        missing = {self.gate_key(source) for source in sources if source not in covered}
        deps[self.gate_key(stage.name)] |= missing
        version = self.code_version(stage.name, deps)
        return [s.replace_attributes(deps=sorted(deps[s.key]), code_version=version) for s in specs]

    def publication_specs(self, made_from: dg.AssetKey) -> list[dg.AssetSpec]:
        """The logs and the history, which publishing itself writes."""
        return [_spec(table).replace_attributes(deps=[made_from]) for table in self.tables(PUBLISH)]

    def gate(self, stage: Stage) -> dg.AssetCheckSpec:
        return dg.AssetCheckSpec(
            f"{stage.name}_gate",
            asset=self.gate_key(stage.name),
            description=f"The Great Expectations suite on all tables of the {stage.name} stage.",
            blocking=True,
        )

    def dbt_assets(
        self, stage: Stage, *, select: str, group_name: str
    ) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
        """dagster-dbt's `@dbt_assets`, joined in one step by the stage's gate and other tables."""

        def decorate(function: Callable[..., Any]) -> dg.AssetsDefinition:
            selected = dbt_assets(
                manifest=self._manifest, select=select, dagster_dbt_translator=self._translator
            )(function)
            models = self._needed(stage, {spec.key: spec for spec in selected.specs})
            # A test's other tables come before it in the same `dbt build`, or in an earlier stage.
            tests = [
                dg.AssetCheckSpec(
                    test.name,
                    asset=test.asset_key,
                    description=test.description,
                    blocking=test.blocking,
                    metadata=test.metadata,
                )
                for test in selected.check_specs
                if test.asset_key in models
            ]
            return dg.multi_asset(
                specs=[
                    spec.replace_attributes(group_name=group_name, skippable=False)
                    for spec in self.specs(stage, models.values())
                ],
                check_specs=[self.gate(stage), *tests],
                op_tags=selected.op.tags,
            )(function)

        return decorate

    def sources(self, stage: str) -> list[str]:
        """The nearest stages before this one that have assets."""
        found = (
            nearest
            for source in inputs_of(stage, self.settings)
            for nearest in ([source] if source in self.stages else self.sources(source))
        )
        return list(dict.fromkeys(found))

    def gate_key(self, stage: str) -> dg.AssetKey:
        table = STAGES[stage].gate_on
        return key_of(table if table in self.used else self.tables(stage)[0].name)

    def code_version(self, stage: str, deps: Mapping[dg.AssetKey, Iterable[dg.AssetKey]]) -> str:
        shape = {name_of(key): sorted(map(name_of, parents)) for key, parents in deps.items()}
        return fingerprint(self.versions.of(stage), shape)

    def _needed(
        self, stage: Stage, models: Mapping[dg.AssetKey, dg.AssetSpec]
    ) -> dict[dg.AssetKey, Any]:
        """The stage's published models that are used, and the private ones that lead to them."""
        needed, waiting = {}, [key_of(t.name) for t in self.tables(stage.name) if t.model]
        while waiting:
            key = waiting.pop()
            needed[key] = models[key]
            parents = {dep.asset_key for dep in models[key].deps} & models.keys() - needed.keys()
            waiting += [parent for parent in parents if name_of(parent) not in tables()]
        return needed


class _Translator(DagsterDbtTranslator):
    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return dg.AssetKey([dbt_resource_props["schema"], dbt_resource_props["name"]])

    def get_metadata(self, dbt_resource_props: Mapping[str, Any]) -> Mapping[str, Any]:
        file = dbt_resource_props["original_file_path"]
        return {**super().get_metadata(dbt_resource_props), DBT_FILE: file}


class _WithoutCollected(Project):
    """A run adds the collector's files after its definitions load. They are its data version."""

    @classmethod
    def of(cls, project: Project) -> Project:
        return cls(**{field.name: getattr(project, field.name) for field in fields(project)})

    def raw_files(self) -> list[RawFile]:
        return [file for file in super().raw_files() if not file.path.startswith(COLLECTED_FILES)]


def _spec(table: Table) -> dg.AssetSpec:
    columns = [dg.TableColumn(c.name, c.data_type, c.description) for c in table.columns]
    return dg.AssetSpec(
        key_of(table.name),
        description=table.description,
        deps=map(key_of, table.reads or ()),
        kinds={"python", "duckdb"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )
