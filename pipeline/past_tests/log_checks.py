"""Writes eval.replay and eval.logged_likeness, which set scenarios beside the log's last days."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pipeline.errors import RunError
from pipeline.past_tests.replay import likeness, replayed_click_rate
from pipeline.project_files import read_sql
from pipeline.simulation.runs.benches import on_bench
from pipeline.simulation.runs.worlds import Worlds
from pipeline.storage.database import Connection, records
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows
from pipeline.world.fitted.bench import Bench
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.imitation.days import arm_number

Row = dict[str, Any]

_log = logging.getLogger(__name__)


def store_log_checks(project: Project, connection: Connection) -> None:
    found: dict[str, list[Row]] = {"eval.replay": [], "eval.logged_likeness": []}
    for table, row in _rows(project, connection) if project.settings.fitted_scenarios else ():
        found[table].append(row)
    for table, rows in found.items():
        store_rows(connection, table, rows)


def _rows(project: Project, connection: Connection) -> Iterator[tuple[str, Row]]:
    worlds, imitated = Worlds.load(connection, with_fitted=True), set()
    if not (worlds.fitted and (log := worlds.fitted.data.log)):
        return
    for first_day in records(connection, read_sql("evaluation/first_day")):
        name, scenario = first_day["scenario"], project.settings.scenarios[first_day["scenario"]]
        world = worlds.draw(scenario.simulation, 0)
        assert isinstance(world, FittedWorld)
        tasks: dict[str, Callable[[Bench], list[Row]]] = {}
        if log.is_random_arm.any() and log.has_skips and not scenario.from_test:
            tasks["eval.replay"] = partial(replayed_click_rate, world, scenario.serving)
        if scenario.ranker == "logged":
            arm = arm_number(log, scenario.ranker_options["arm"])
            if arm not in imitated:
                alone = scenario.with_components(reranker="none").serving
                tasks["eval.logged_likeness"] = partial(likeness, world, alone, arm)
            imitated.add(arm)
        for table, work in tasks.items():
            try:
                rows = on_bench("evaluate", work, [scenario], project, connection, world.data)
            except RunError as error:
                _log.warning("evaluate: '%s' has no row in %s. %s", name, table, error)
            else:
                yield from ((table, first_day | row) for row in rows)
