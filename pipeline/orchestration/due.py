"""What `creatorsim run` has to do. It needs no Dagster, so a run with nothing to do starts none."""

import logging

from pipeline.orchestration.graph import inputs_of, stages_until
from pipeline.orchestration.publish import is_published
from pipeline.orchestration.receipts import is_current, status_of
from pipeline.storage.project import Project
from pipeline.storage.tables import PUBLISH

_log = logging.getLogger(__name__)


def due_stages(project: Project, until: str) -> list[str]:
    """The stages that have work, and then publishing. Empty if there is none."""
    now, due = status_of(project), list[str]()
    for name in stages_until(until, project.settings):
        if set(inputs_of(name, project.settings)) & set(due) or not is_current(project, name, now):
            due.append(name)
        elif name in now.passed:
            if name == "simulate":
                runs = len(project.settings.partitions())
                _log.info("runs: %d of %d were already finished", runs, runs)
            _log.info("%s: up to date", name)
    if due or not is_published(project):
        return [*due, PUBLISH]
    _log.info("publish: up to date")
    return []
