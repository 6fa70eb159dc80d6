"""Writes three reference pages from their declarations: `python -m docs.generate`."""

import json
from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from pipeline.agents.recagent.studies.registry import STUDIES
from pipeline.cli.app import app
from pipeline.orchestration.graph import stopping_points
from pipeline.people.interviews.script import Question
from pipeline.settings.model import Settings
from pipeline.settings.scenario import Scenario
from pipeline.simulation.components import COMPONENTS
from pipeline.simulation.platform.rules import PaperRules, Rules
from pipeline.storage.tables import tables
from pipeline.world.settings import FittedRules, Range

DOCS = Path(__file__).parent
COMMAND = "python -m docs.generate"
_NOTICE = f"<!-- Written by `{COMMAND}`. Edit the declarations, not this page. -->"
_ROLES = COMPONENTS | {"study": STUDIES}

_COMMANDS_OPENING = """\
# Commands

```sh
creatorsim run --until sample --data study
```

Every command takes `--data DIR`, which defaults to `$CREATORSIM_DATA` or else `./data`. Each also
takes `--config FILE`, which defaults to `$CREATORSIM_CONFIG`, or else `DIR/creatorsim.toml`, or
else the `first-run` preset, or with no data the `demo` one. The exit code is 0 on success, 2 for
wrong input or settings, and 1 otherwise. `sql` is read-only, and its `table` format stops at 1,000
rows.
"""

_SETTINGS_OPENING = """\
# Settings

```toml
[simulation]
seeds = 5

[scenarios.today]
creator = "history"

[scenarios.small]
creator = "history"
ranker_options = { dimensions = 8 }
```

Settings are one TOML file, `creatorsim.toml` in the data folder. An unknown key is an error, and
one left out takes its default. Secrets come from the environment only.
"""

_TABLES_OPENING = """\
# Tables

```sh
creatorsim sql "from eval.comparison"
creatorsim sql - < sql/examples/who_leaves.sql
```

Every table is in `warehouse.duckdb`, with these descriptions as its comments. Times are UTC. `eval`
holds only the current data and settings. `sim` also holds earlier runs, so join it to `sim.runs`
and keep `is_current`. [sql/examples](../sql/examples) has more queries.
"""


def pages() -> dict[Path, str]:
    return {
        DOCS / "settings.md": "\n".join([_NOTICE, _SETTINGS_OPENING, *_settings(), *_options()]),
        DOCS / "tables.md": "\n".join([_NOTICE, _TABLES_OPENING, *_tables()]),
        DOCS / "commands.md": "\n".join([_NOTICE, _COMMANDS_OPENING, *_commands()]),
    }


def _commands() -> Iterator[str]:
    for name, command in typer.main.get_command(app).commands.items():
        yield f"## `{name}`\n\n{command.help}\n"
        if own := [each for each in command.params if each.name not in ("data", "config")]:
            rows = "".join(_parameter(each, command.callback) for each in own)
            yield f"| Argument | Default | Meaning |\n|---|---|---|\n{rows}"


def _parameter(parameter: Any, function: Any) -> str:
    name, meaning = parameter.opts[0], parameter.help
    if not name.startswith("--"):
        name = (parameter.metavar or name.upper()) + "..." * (parameter.nargs == -1)
    elif not parameter.is_flag:
        name += f" {parameter.metavar or parameter.name.upper()}"
    declared = get_type_hints(function)[parameter.name]
    for kind in (declared, *get_args(declared)):
        if isinstance(kind, type) and issubclass(kind, Enum):
            meaning += f" One of {_quoted(list(kind))}."
    if parameter.name == "until":
        meaning += f" One of {_quoted(stopping_points(Settings()))}."
    has_default = parameter.default is not None and parameter.default is not False
    default = "required" if parameter.required else f"`{parameter.default}`" * has_default
    return f"| `{name}` | {default} | {_cell(meaning)} |\n"


def _settings() -> Iterator[str]:
    yield from _section("", "", Settings)
    yield "## An interview's script\n\nA file of its own, of `[[questions]]` tables.\n"
    yield _keys(Question.model_fields)


def _section(name: str, about: str, model: type[BaseModel]) -> Iterator[str]:
    """A table's own keys, and then each table within it."""
    # A scenario's tables repeat the file's, so they stay a row each.
    inner = {} if model is Scenario else _inner_tables(model)
    yield f"## `[{name}]`\n\n{about}\n" if name else "## At the top\n"
    own = {key: field for key, field in model.model_fields.items() if key not in inner}
    yield from _worlds_keys() if issubclass(model, Rules) else [_keys(own)]
    for key, table in inner.items():
        field = model.model_fields[key]
        path = f"{name}.{key}".lstrip(".") + (".NAME" * (get_origin(field.annotation) is dict))
        yield from _section(path, _described(key, field), table)


def _worlds_keys() -> Iterator[str]:
    shared, fitted = Rules.model_fields, FittedRules.model_fields
    own = {key: fitted[key].default for key in shared if fitted[key].default != shared[key].default}
    yield _keys(shared, own)
    for world, rules in (("fitted", FittedRules), ("paper", PaperRules)):
        yield f"### In the {world} world only\n"
        yield _keys({key: field for key, field in rules.model_fields.items() if key not in shared})


def _inner_tables(model: type[BaseModel]) -> dict[str, type[BaseModel]]:
    return {
        key: kind
        for key, field in model.model_fields.items()
        for kind in (field.annotation, *get_args(field.annotation))
        if isinstance(kind, type) and issubclass(kind, BaseModel) and kind is not Range
    }


def _options() -> Iterator[str]:
    for role, components in _ROLES.items():
        yield f"## `{role}_options`\n"
        if plain := [name for name, entry in components.items() if not entry.options.model_fields]:
            yield f"These take none: {_quoted(plain)}.\n"
        listed: dict[str, str] = {}  # each row, and the first component that has it
        for name, entry in components.items():
            fields = entry.options.model_fields
            owners = {
                key: listed.setdefault(_row(key, f, entry.fitted_options), name)
                for key, f in fields.items()
            }
            if fields:
                yield f'### `{role} = "{name}"`\n'
            if own := {key: fields[key] for key, owner in owners.items() if owner == name}:
                yield _keys(own, entry.fitted_options)
            for other in dict.fromkeys(owner for owner in owners.values() if owner != name):
                yield f"As for `{other}`: {_quoted([k for k in owners if owners[k] == other])}.\n"


def _keys(fields: dict[str, FieldInfo], fitted: Mapping[str, object] = {}) -> str:
    rows = "".join(_row(key, field, fitted) for key, field in fields.items())
    return f"| Key | Default | Meaning |\n|---|---|---|\n{rows}"


def _row(key: str, field: FieldInfo, fitted: Mapping[str, object]) -> str:
    meaning = _described(key, field)
    kinds = (field.annotation, *get_args(field.annotation))
    choices = [each for kind in kinds if get_origin(kind) is Literal for each in get_args(kind)]
    if len(choices) > 1:
        meaning += f" One of {_quoted([json.dumps(choice) for choice in choices])}."
    if key in fitted:
        meaning += f" In the `fitted` world the default is `{json.dumps(fitted[key])}`."
    return f"| `{key}` | {_default(field)} | {_cell(meaning)} |\n"


def _described(key: str, field: FieldInfo) -> str:
    if not field.description:
        raise ValueError(f"Give the setting '{key}' a Field(description=...), then: {COMMAND}")
    return field.description


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, Range):
        return f"`{{ low = {value.low}, high = {value.high} }}`"
    if value in (None, [], {}) or isinstance(value, BaseModel):
        return ""
    return f"`{json.dumps(value)}`"


def _tables() -> Iterator[str]:
    ordered = sorted(tables().values(), key=lambda table: table.name)
    for schema, group in groupby(ordered, lambda table: table.name.partition(".")[0]):
        yield f"## {schema}\n"
        for table in group:
            yield f"### `{table.name}`\n\n{_cell(table.description)}\n"
            if schema != "history" or table.name == "history.versions":  # the rest are copies
                rows = "".join(
                    f"| `{c.name}` | {c.data_type.lower()} | {_cell(c.description)} |\n"
                    for c in table.columns
                )
                yield f"| Column | Type | Meaning |\n|---|---|---|\n{rows}"


def _quoted(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
