"""The data, settings and versions, at the end of the report."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pipeline.report.blocks import Block, Fold, Number, Row, Section, Table
from pipeline.report.published import Published

_UNITS = ("interactions", "users", "items", "creators", "genres")


def data_section(datasets: Sequence[Row], *, is_synthetic: bool) -> Section:
    table = Table(
        "data",
        "The data before and after sampling.",
        ["Dataset", *(unit.capitalize() for unit in _UNITS)],
        [
            [
                "Before sampling" if row["dataset"] == "big" else "The sample",
                *(Number(f"{row[unit]:,}") for unit in _UNITS),
            ]
            for row in datasets
        ],
    )
    return Section(f"The data{' (synthetic)' if is_synthetic else ''}", [table])


def settings_section(
    published: Published, settings: Mapping[str, Any], versions: Mapping[str, str]
) -> Section:
    by_scenario = settings["scenarios"]
    shared, own = split_settings(by_scenario)
    study_wide = _dotted({key: value for key, value in settings.items() if key != "scenarios"})
    tables = [
        Table(
            "scenarios",
            "What sets each scenario apart, defaults included.",
            ["Scenario", "Its name and own settings"],
            [
                [
                    published.label(name),
                    "; ".join([name] * (published.label(name) != name) + _pairs(differing)),
                ]
                for name, differing in own.items()
            ],
        ),
        Table(
            "settings",
            "The other settings, defaults included. Each holds where it applies, unless a scenario "
            "has its own.",
            ["Setting", "Value"],
            [[key, _text(value)] for key, value in (shared | study_wide).items()],
        ),
        Table("versions", "Versions.", ["Part", "Version"], list(versions.items())),
    ]
    blocks: list[Block] = [Fold(table.name.capitalize(), [table]) for table in tables if table.rows]
    return Section("Settings and versions", blocks)


def split_settings(by_scenario: Mapping[str, Row]) -> tuple[Row, dict[str, Row]]:
    """The settings that are given once for all, and where each scenario departs from them."""
    values: dict[str, list[Any]] = {}
    for own in by_scenario.values():
        for key, value in own.items():
            values.setdefault(key, []).append(value)
    everyone = len(by_scenario)
    shared = {
        key: max(given, key=given.count)
        for key, given in values.items()
        # An option of a component that only most scenarios have, if they all agree on it.
        if len(given) == everyone or given.count(given[0]) == len(given) > everyone / 2
    }
    return shared, {
        name: {
            key: value for key, value in own.items() if key not in shared or shared[key] != value
        }
        for name, own in by_scenario.items()
    }


def _pairs(settings: Row) -> list[str]:
    return [f"{key} = {_text(value)}" for key, value in settings.items()]


def _dotted(settings: Mapping[str, Any], prefix: str = "") -> Row:
    flat: Row = {}
    for key, value in settings.items():
        is_table = isinstance(value, dict)
        flat |= _dotted(value, f"{prefix}{key}.") if is_table else {f"{prefix}{key}": value}
    return flat


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
