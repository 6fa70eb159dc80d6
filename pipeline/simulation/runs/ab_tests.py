"""A rollout's A/B test: a run of its own, which is the baseline's until the candidate joins it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.project_files import read_sql
from pipeline.settings.scenario import partition_key
from pipeline.simulation.engine.arms import treated_viewers
from pipeline.simulation.runs.plan import PlannedRun
from pipeline.storage.database import Connection, records
from pipeline.storage.project import Project

Runs = Mapping[str, PlannedRun]


def ab_test_of(launch: PlannedRun, planned: Runs) -> PlannedRun | None:
    """None without a rollout, or on a seed that its baseline does not run."""
    if not (launch.scenario.rollout and (baseline := _baseline(launch, planned))):
        return None
    # The launch's own world, cut short, so that the same newcomers arrive.
    shorter = {"steps": launch.scenario.rollout_steps[-1]}
    rules = baseline.scenario.simulation.model_copy(update=shorter)
    return replace(
        baseline,
        name=f"{launch.name} (A-B test)",
        scenario=baseline.scenario.model_copy(update={"simulation": rules, "rollout": None}),
        world=replace(baseline.world, rules=baseline.world.rules.model_copy(update=shorter)),
        plugins=baseline.plugins | launch.plugins,
        creator_records=launch.creator_records or baseline.creator_records,
        launch=launch,
    )


def with_ab_tests(runs: Runs, planned: Runs | None = None) -> dict[str, PlannedRun]:
    """`planned` has every run, where `runs` are only some."""
    tests = filter(None, (ab_test_of(run, planned or runs) for run in runs.values()))
    return {**runs, **{test.partition: test for test in tests}}


def arm_rows(connection: Connection, project: Project, planned: Runs) -> Iterator[dict[str, Any]]:
    """Those of sim.ab_arms."""
    for launch in planned.values():
        test, baseline = ab_test_of(launch, planned), _baseline(launch, planned)
        if not (test and baseline):
            continue
        if not all(project.runs.is_finished(run.run_id) for run in (launch, test, baseline)):
            continue
        steps = launch.scenario.rollout_steps
        known = {"run_id": launch.run_id, "rollout": launch.scenario.rollout}
        known |= {"first_step": steps[0], "last_step": steps[-1]}
        both = (_by_arm(connection, project, launch, run.run_id) for run in (test, baseline))
        for tested, untested in zip(*both, strict=True):
            yield known | tested | {"baseline_value": untested["value"]}


def _baseline(launch: PlannedRun, planned: Runs) -> PlannedRun | None:
    return planned.get(partition_key(str(launch.scenario.compare_with), launch.seed))


def _by_arm(
    connection: Connection, project: Project, launch: PlannedRun, run_id: str
) -> list[dict[str, Any]]:
    world, steps, folder = launch.world, launch.scenario.rollout_steps, project.runs.folder / run_id
    is_treated = treated_viewers(world, launch.seed, launch.scenario.rollout or 0)[world.viewers]
    during = [("step", ">=", steps[0]), ("step", "<=", steps[-1])]
    inputs = {
        "impressions": pq.read_table(folder / "impressions.parquet", filters=during),
        "items": pq.read_table(
            folder / "items.parquet",
            columns=["item_id", "creator_id", "genre"],
            filters=[("step", "<=", steps[-1])],
        ),
        "cohort": pq.read_table(folder / "cohort.parquet"),
        "arms": pa.table(
            {
                "viewer_id": pa.array(world.sample.user_ids).take(world.viewers),
                "arm": np.where(is_treated, "treatment", "control"),
            }
        ),
    }
    with connection.cursor() as own:  # so that these names hide no table from others
        for name, table in inputs.items():
            own.register(name, table)
        return records(own, read_sql("simulate/arms"), len(steps))
