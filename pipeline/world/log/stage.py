"""What an impression log measures. Apart from the world, so that no new scenario redoes it."""

import logging

from pipeline.gates.check import Check
from pipeline.storage.project import Project

_log = logging.getLogger(__name__)


def build(project: Project) -> list[Check]:
    from pipeline.world.log.checks import check_log_fit
    from pipeline.world.log.tables import store_log_fit

    settings = project.settings
    _log.info("impressions: fitting the viewer to the log")
    with project.database() as connection:
        store_log_fit(connection, settings)
        return check_log_fit(connection)
