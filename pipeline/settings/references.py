"""Which scenario a `compare_with` or a `teacher` means, when it may name a whole sweep."""

from typing import Any

from pipeline.settings.options import suggest
from pipeline.settings.scenario import Scenario
from pipeline.settings.sweeps import ROLES, SweptScenario

Tables = dict[str, dict[str, Scenario]]  # the scenarios that each table made, by name

# These are the world that a change is tried in, and not the change.
_CONDITIONS = "simulation."


def resolve(tables: Tables) -> dict[str, Scenario]:
    """Every scenario, with each reference turned into one scenario's name."""
    _require_distinct_names(tables)
    taught = {
        table: {
            name: scenario.model_copy(update={"teacher": _teacher(table, name, tables)})
            for name, scenario in scenarios.items()
        }
        for table, scenarios in tables.items()
    }
    return {
        name: scenario.model_copy(update={"compare_with": _baseline(table, name, taught) or False})
        for table, scenarios in taught.items()
        for name, scenario in scenarios.items()
    }


def _require_distinct_names(tables: Tables) -> None:
    owners = {table: table for table in tables}
    for table, scenarios in tables.items():
        for name in scenarios:
            if (owner := owners.setdefault(name, table)) != table:
                raise ValueError(
                    f"scenarios.{table}: it makes the scenario '{name}', a name that "
                    f"[scenarios.{owner}] has too; rename one of the tables"
                )


def _teacher(table: str, name: str, tables: Tables) -> str | None:
    scenario, place = tables[table][name], f"scenarios.{table}.teacher"
    if scenario.teacher is None:
        return None
    others = {other: scenarios for other, scenarios in tables.items() if other != table}
    if scenario.teacher in others:
        return _match(place, scenario, others[scenario.teacher], must_match="")
    return _known(place, scenario.teacher, tables, but=(table, name))


def _baseline(table: str, name: str, tables: Tables) -> str | None:
    scenario, place = tables[table][name], f"scenarios.{table}.compare_with"
    target = _target(scenario, tables)
    if target is None:
        return None
    if target == table and isinstance(scenario, SweptScenario):
        others = (next(iter(made.values())) for other, made in tables.items() if other != table)
        is_baseline = any(_target(other, tables) == table for other in others)
        compares_conditions = scenario.compare_with is not None or not is_baseline
        return _fellow(scenario, tables[table], compares_conditions)
    if target == name and (scenario.compare_with is None or isinstance(scenario, SweptScenario)):
        return None
    if target in tables and target != table:
        return _match(place, scenario, tables[target], must_match=_CONDITIONS)
    return _known(place, target, tables, but=(name,))


def _target(scenario: Scenario, tables: Tables) -> str | None:
    if scenario.compare_with is False:
        return None
    return next(iter(tables)) if scenario.compare_with is None else scenario.compare_with


def _known(place: str, given: str, tables: Tables, but: tuple[str, ...]) -> str:
    names = [*tables, *(name for scenarios in tables.values() for name in scenarios)]
    known = [name for name in names if name not in but]
    if given not in known:
        hint = suggest(given, known) if known else "there is none"
        raise ValueError(f"{place}: '{given}' is not another scenario; {hint}")
    return given


def _match(place: str, scenario: Scenario, left: dict[str, Scenario], must_match: str) -> str:
    """The one of a table's scenarios that shares this one's value of each setting that it sweeps.

    Where none does, the list's first value stands in, unless the key starts with `must_match`.
    """
    own = _values(scenario)
    for key in dict.fromkeys(key for other in left.values() for key in _positions(other)):
        values = {n: _values(s).get(key) for n, s in left.items() if key in _positions(s)}
        if not values:
            continue
        first = next(iter(values))
        is_shared = own.get(key) in values.values()
        if not is_shared and key.startswith(must_match):
            raise ValueError(
                f"{place}: no scenario of the sweep that it refers to has this one's {key}"
                f"{f' = {own[key]}' if key in own else ''}; give both tables that value, or name "
                f"one scenario, such as '{first}'"
            )
        wanted = own.get(key) if is_shared else values[first]
        left = {name: left[name] for name, value in values.items() if value == wanted}
    return next(iter(left))


def _fellow(
    scenario: SweptScenario, sweep: dict[str, Scenario], compares_conditions: bool
) -> str | None:
    """The scenario of the same sweep that differs only in having one setting's first value."""
    own = scenario.positions
    swept = {key for other in sweep.values() for key in _positions(other)}
    changes = {key for key in swept if not key.startswith(_CONDITIONS)}
    compared = changes or (swept if compares_conditions else set())
    moved = [key for key, position in own.items() if position > 1 and key in compared]
    if not moved:
        return None
    wanted = own | {max(moved, key=_precedence): 1}
    return next(
        name
        for name, other in sweep.items()
        if all(wanted.get(key, 1) == position for key, position in _positions(other).items())
    )


def _precedence(key: str) -> tuple[int, bool, str]:
    """A later role comes before an earlier one, and a component before its options."""
    role = key.partition(".")[0].removesuffix("_options")
    return ROLES.index(role) if role in ROLES else -1, key in ROLES, key


def _positions(scenario: Scenario) -> dict[str, int]:
    return scenario.positions if isinstance(scenario, SweptScenario) else {}


def _values(scenario: Scenario) -> dict[str, Any]:
    """Return its settings, with the default for one that is left to the impression log."""
    rules = {f"simulation.{key}": value for key, value in scenario.simulation.model_dump().items()}
    return scenario.deciding_settings() | rules
