"""The evaluation tables: metrics, comparisons and verdicts."""

import logging

from pipeline.evaluation.catalogue import all_metrics
from pipeline.evaluation.held_out import validate_against_real_data
from pipeline.evaluation.own_checks import run_own_checks
from pipeline.evaluation.own_sql import own_queries
from pipeline.gates.check import Check, failures
from pipeline.orchestration.declaration import Stage, has_nothing_to_simulate
from pipeline.past_tests.track_record import require_known_metrics
from pipeline.settings.model import Settings
from pipeline.storage.project import Project

_log = logging.getLogger(__name__)


def settings_read(settings: Settings) -> object:
    return [
        settings.evaluation,
        settings.decision.model_dump(exclude_unset=True),
        settings.past_tests,
    ]


def files_read(project: Project) -> object:
    """It refuses a file that is not one SELECT, and settings that name an unknown metric."""
    metrics = all_metrics(project.config_folder, project.settings.decision)
    require_known_metrics(project.settings, metrics)
    return [
        [metric.own for metric in metrics.values()],
        own_queries(project.config_folder, "checks"),
    ]


def build(project: Project) -> list[Check]:
    # These are slow to import.
    from pipeline.evaluation.build import build_tables
    from pipeline.evaluation.checks import check_evaluation, check_studies
    from pipeline.evaluation.genre_backtest import store_genre_backtest
    from pipeline.past_tests.log_checks import store_log_checks
    from pipeline.world.checks import check_realism

    settings, database = project.settings, project.folder.build_database
    _log.info("evaluate: building the eval tables")
    with project.database() as connection:
        validate_against_real_data(project, connection)
        store_log_checks(project, connection)
    checks = build_tables(database, settings, project.config_folder)
    if failures(checks):
        return checks
    with project.database() as connection:
        store_genre_backtest(connection)
        checks += check_evaluation(connection)
        if settings.fitted_scenarios:
            checks += check_realism(connection)
        if any(scenario.study for scenario in settings.scenarios.values()):
            checks += check_studies(connection)
    return checks + run_own_checks(database, own_queries(project.config_folder, "checks"))


STAGE = Stage(
    name="evaluate",
    build=build,
    gate_on="eval.long_term",
    inputs=("simulate",),
    settings=settings_read,
    files=files_read,
    is_idle=has_nothing_to_simulate,
)
