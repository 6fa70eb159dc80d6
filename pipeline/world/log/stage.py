"""What an impression log measures. Apart from the world, so that no new scenario redoes it."""

import logging

from pipeline.gates.check import Check
from pipeline.orchestration.declaration import Stage
from pipeline.report.blocks import Section
from pipeline.report.published import Published
from pipeline.settings.model import Settings
from pipeline.storage.project import Project

_log = logging.getLogger(__name__)


def imitated_arms(settings: Settings) -> list[str | None]:
    own = (s.ranker_options["arm"] for s in settings.scenarios.values() if s.ranker == "logged")
    return sorted(set(own), key=str)


def build(project: Project) -> list[Check]:
    from pipeline.world.log.checks import check_log_fit
    from pipeline.world.log.tables import store_log_fit

    settings = project.settings
    _log.info("impressions: fitting the viewer to the log")
    with project.database() as connection:
        store_log_fit(connection, settings)
        return check_log_fit(connection)


def _sections(published: Published) -> list[Section]:
    if not (measures := published.rows("log_measures")):
        return []
    from pipeline.world.log.section import impression_log

    return [impression_log(published, measures)]


STAGE = Stage(
    name="impressions",
    build=build,
    gate_on="models.position_effect",
    inputs=("sample",),
    settings=lambda settings: [settings.impressions, imitated_arms(settings)],
    is_idle=lambda _, filled: not ("clean.videos" in filled and "clean.impressions" in filled),
    is_optional=True,
    sections=_sections,
)
