"""The runs that passed their gate become the sim tables."""

from typing import Any

from pipeline.gates.check import Check
from pipeline.orchestration.declaration import Stage, has_nothing_to_simulate
from pipeline.settings.model import Settings
from pipeline.settings.scenario import as_text
from pipeline.settings.sweeps import SweptScenario
from pipeline.simulation.runs.ab_tests import ab_test_of, arm_rows
from pipeline.simulation.runs.plan import PlannedRun, plan_runs, plugin_fingerprints
from pipeline.storage.fingerprints import code_fingerprint
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows

_RELOAD = "If Dagster does not list it, reload the definitions."


def settings_read(settings: Settings) -> object:
    planned = [
        (
            name,
            s.deciding_settings(),
            s.simulation.seeds,
            settings.baseline_of(name),
            s.rollout and [s.rollout, s.rollout_days],
        )
        for name, s in settings.scenarios.items()
    ]
    return [planned, _sweeps(settings), settings.history, settings.gates]


def run_rows(project: Project) -> list[dict[str, Any]]:
    """The rows of sim.runs, as the runs stand on disk."""
    with project.database() as connection:
        planned = plan_runs(connection, project)
    current = [_current(project, run) for run in planned.values()]
    for row, run in zip(current, planned.values(), strict=True):
        if test := ab_test_of(run, planned):  # no column, but the stage is built again by it
            row["ab_test"] = _current(project, test)
    return current + _earlier(project, current)


def build(project: Project) -> list[Check]:
    from pipeline.simulation.runs.checks import check_simulations

    settings = project.settings
    runs = run_rows(project)
    tests = [run["ab_test"] for run in runs if "ab_test" in run]
    for run in [*runs, *tests]:
        if project.runs.is_stored(run["run_id"]):
            project.runs.carry_over(run["run_id"], run["data_version"])
    scenarios = [
        {
            "scenario": name,
            "position": position,
            "baseline": settings.baseline_of(name),
            "seeds": scenario.simulation.seeds,
            "teacher": scenario.teacher,
            "random_counterpart": settings.counterpart(name, "random"),
            "history_counterpart": settings.counterpart(name, "history"),
            **scenario.model_dump(include={"study", "fork_from", "fork_at"}),
        }
        for position, (name, scenario) in enumerate(settings.scenarios.items(), start=1)
    ]
    with project.database() as connection:
        store_rows(connection, "sim.scenarios", scenarios)
        store_rows(connection, "sim.sweeps", _sweeps(settings))
        store_rows(connection, "sim.runs", runs)
        finished = [run["run_id"] for run in runs if run["status"] == "finished"]
        project.runs.load(connection, finished, code_fingerprint())
        arms = arm_rows(connection, project, plan_runs(connection, project)) if tests else []
        store_rows(connection, "sim.ab_arms", list(arms))
        return check_simulations(connection) + _check_ab_tests(tests)


def _check_ab_tests(tests: list[dict[str, Any]]) -> list[Check]:
    faults = (
        "{scenario}, seed {seed}, is {status}: {reason}".format(**test)
        for test in tests
        if test["status"] != "finished"
    )
    fault = next(faults, None)
    return [Check("every A/B test finished", "warning", not fault, fault)] if tests else []


def _sweeps(settings: Settings) -> list[dict[str, Any]]:
    rows = []
    for name, scenario in settings.scenarios.items():
        if isinstance(scenario, SweptScenario):
            values = as_text(scenario.deciding_settings())
            rows += [
                {
                    "scenario": name,
                    "sweep": scenario.sweep,
                    "key": key,
                    "value": values[key],
                    "position": position,
                }
                for key, position in scenario.positions.items()
                if key in values
            ]
    return rows


def _current(project: Project, run: PlannedRun) -> dict[str, Any]:
    status, reason = "finished", None
    if not project.runs.is_finished(run.run_id):
        failure = project.runs.failure(run.run_id)
        status = "failed" if failure else "missing"
        reason = (
            failure
            or "Its partition has not been materialised on this data and settings. " + _RELOAD
        )
    return run.record() | {"status": status, "reason": reason, "is_current": True}


def _earlier(project: Project, current: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Other finished runs on the data versions whose detail is kept."""
    current_ids = {run["run_id"] for run in current}
    kept = kept_versions(project, current[0]["data_version"])
    return [
        run | {"status": "finished", "is_current": False}
        for run in project.runs.finished(but=current_ids)
        if run["data_version"] in kept and "is_ab_test" not in run
    ]


def kept_versions(project: Project, current: str) -> list[str]:
    newest_first = dict.fromkeys([current, *project.history.data_versions()])
    return list(newest_first)[: project.settings.history.keep_detail]


STAGE = Stage(
    name="simulate",
    build=build,
    gate_on="sim.runs",
    inputs=("models",),
    settings=settings_read,
    files=plugin_fingerprints,
    state=run_rows,
    is_idle=has_nothing_to_simulate,
    asks_model=lambda _: True,
)
