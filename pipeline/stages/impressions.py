"""What an impression log measures. Apart from the world, so that no new scenario redoes it."""

import logging

from pipeline.project.project import Project
from pipeline.quality.checks import Check

_log = logging.getLogger(__name__)


def build(project: Project) -> list[Check]:
    from pipeline.impressions.tables import store_log_fit
    from pipeline.quality.impressions import check_log_fit
    from pipeline.storage.platform import load_platform

    settings = project.settings
    _log.info("impressions: fitting the viewer to the log")
    with project.database() as connection:
        remembered = settings.sample.in_force().items_per_creator
        platform, _ = load_platform(connection, settings.backtest.cutoff, remembered)
        store_log_fit(connection, platform.sample, settings)
        return check_log_fit(connection)
