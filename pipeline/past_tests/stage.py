"""For each scenario with `from_test`, the change to its baseline that gives that test's results."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

from pipeline.errors import RunError
from pipeline.gates.check import Check
from pipeline.orchestration.declaration import Stage
from pipeline.settings.model import Settings
from pipeline.settings.scenario import Scenario
from pipeline.simulation.runs.plugins import load_plugin
from pipeline.simulation.runs.revisions import current_revisions
from pipeline.storage.database import Connection
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows

_log = logging.getLogger(__name__)


def _from_tests(settings: Settings) -> dict[str, Scenario]:
    return {name: scenario for name, scenario in settings.scenarios.items() if scenario.from_test}


def settings_read(settings: Settings) -> object:
    return [
        (name, s.deciding_settings(), s.simulation.seeds, settings.past_tests[str(s.from_test)])
        for name, s in _from_tests(settings).items()
    ]


def files_read(project: Project) -> object:
    names = {name for s in _from_tests(project.settings).values() for name in s.plugins}
    return [load_plugin(name, project.config_folder).fingerprint for name in sorted(names)]


def revisions(project: Project) -> object:
    baselines = [s.compare_with for s in _from_tests(project.settings).values() if s.plugins]
    return [current_revisions(project).get(str(name)) for name in baselines]


def build(project: Project) -> list[Check]:
    from pipeline.past_tests.checks import check_tilts

    with project.database() as connection:
        store_rows(connection, "models.tilts", list(_tilts(project, connection)))
        return check_tilts(connection)


def _tilts(project: Project, connection: Connection) -> Iterator[dict[str, Any]]:
    from pipeline.past_tests.search import find_tilts
    from pipeline.simulation.runs.benches import on_bench
    from pipeline.simulation.runs.worlds import Worlds
    from pipeline.world.fitted.world import FittedWorld

    settings, worlds = project.settings, Worlds.load(connection, with_fitted=True)
    first = settings.scenarios[settings.fitted_scenarios[0]].without_models()
    for name, scenario in _from_tests(settings).items():
        test, own = str(scenario.from_test), scenario.without_models()
        _log.info("past_tests: finding a change that gives the results of %s", test)
        each = [
            w
            for w in worlds.each(own.simulation, own.simulation.seeds)
            if isinstance(w, FittedWorld)
        ]
        work = partial(find_tilts, settings.past_tests[test], each, own.components, first.serving)
        try:
            rows = on_bench("past_tests", work, [own, first], project, connection, each[0].data)
        except RunError as error:
            raise RunError(f"The test of '{name}' could not be simulated. {error}") from error
        yield from (row | {"scenario": name, "test": test} for row in rows)


STAGE = Stage(
    name="past_tests",
    build=build,
    gate_on="models.tilts",
    inputs=("world",),
    settings=settings_read,
    files=files_read,
    state=revisions,
    is_idle=lambda settings, filled: not ("clean.videos" in filled and _from_tests(settings)),
    is_optional=True,
)
