"""The evaluation tables, in dbt."""

import logging

import numpy as np
import pyarrow as pa

from pipeline.core.studies.registry import STUDIES
from pipeline.fitting.validation import validate_against_real_data
from pipeline.project.project import Project
from pipeline.quality.checks import Check
from pipeline.storage.database import replace_table
from pipeline.storage.dbt import run_dbt
from pipeline.storage.tables import store_rows

STUDY_TABLES = [f"eval.{name}" for name in (*STUDIES, "study_summary", "study_comparison")]
_log = logging.getLogger(__name__)


def build(project: Project) -> list[Check]:
    from scipy.special import stdtrit

    from pipeline.quality.evaluate import check_evaluation, check_studies

    settings = project.settings
    _log.info("evaluate: building the eval tables")
    degrees = np.arange(1, max(s.simulation.seeds for s in settings.scenarios.values()) + 1)
    student_t = pa.table({"degrees_of_freedom": degrees, "critical": stdtrit(degrees, 0.975)})
    evaluation = pa.Table.from_pylist([settings.evaluation.model_dump()])
    with project.database() as connection:
        replace_table(connection, "inputs.student_t", student_t)
        replace_table(connection, "inputs.evaluation_settings", evaluation)
        validate_against_real_data(project, connection)
        for name in STUDY_TABLES:
            store_rows(connection, name, [])
    has_studies = any(scenario.study for scenario in settings.scenarios.values())
    left_out = [] if has_studies else ["--exclude", "tag:studies"]  # even empty, each takes time
    run_dbt(project.folder.build_database, "run", "--select", "tag:evaluate", *left_out)
    with project.database() as connection:
        return check_evaluation(connection) + (check_studies(connection) if has_studies else [])
