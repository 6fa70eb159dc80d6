"""Every public name, as lines of text. release_1/surface.txt holds those of the first release.

python -m tests.install.surface
"""

import inspect
import tempfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args

import typer
from pydantic import BaseModel

from pipeline import api, conformance, plugins
from pipeline.cli.app import app
from pipeline.orchestration.assembly import build_definitions
from pipeline.settings.files import PRESETS
from pipeline.settings.model import Settings
from pipeline.simulation.components import COMPONENTS
from pipeline.storage.tables import tables


def surface():
    return sorted({*_commands(), *_settings(), *_python(), *_dagster(), *_tables()})


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"command {name} {flag}" for given in command.params for flag in given.opts)
    yield from (f"preset {name}" for name in PRESETS)


def _settings():
    yield from (f"setting {key}" for key in _keys(Settings))
    for role, components in COMPONENTS.items():
        for name, component in components.items():
            yield f"{role} {name}"
            yield from (f"{role} {name} {key}" for key in _keys(component.options))


def _keys(kind):
    if inspect.isclass(kind) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield name
            yield from (f"{name}.{key}" for key in _keys(field.annotation))
    else:
        yield from (key for part in get_args(kind) for key in _keys(part))


def _python():
    for module in (api, conformance, plugins):
        for name in module.__all__:
            value, place = getattr(module, name), f"python {module.__name__}.{name}"
            yield place
            if inspect.isclass(value):
                own = [
                    *dir(value),
                    *(f.name for f in (fields(value) if is_dataclass(value) else ())),
                ]
                inherited = ("_", "test_", *dir(int))
                yield from (
                    f"{place}.{member}" for member in own if not member.startswith(inherited)
                )


def _dagster():
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "creatorsim.toml").write_text('automation.cron = "0 6 * * *"')
        definitions = build_definitions(Path(folder))
    graph = definitions.resolve_asset_graph()
    yield from (
        f"asset {node.key.to_user_string()} in {node.group_name}" for node in graph.asset_nodes
    )
    yield from (f"check {key.to_user_string()}" for key in graph.asset_check_keys)
    for kind in ("jobs", "sensors", "schedules"):
        yield from (f"{kind[:-1]} {each.name}" for each in getattr(definitions, kind))


def _tables():
    for table in tables().values():
        yield from (f"column {table.name}.{c.name} {c.data_type.lower()}" for c in table.columns)


if __name__ == "__main__":
    print(*surface(), sep="\n")
