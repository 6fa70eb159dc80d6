"""What follows a Dagster run in which some simulations failed.

A run that names its partitions fails with them, and Dagster holds back what comes after. A run
that names none goes on to publish, and Dagster cannot colour its partitions. A sensor
completes each.
"""

from typing import Any

import dagster as dg

from pipeline.orchestration.lineage import SIMULATIONS
from pipeline.orchestration.partitions import FAILED_RUNS, RETRY, range_of
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.versions import Versions
from pipeline.orchestration.watch import unbudgeted_model

AFTER_SIMULATIONS = (
    dg.AssetSelection.assets(SIMULATIONS)
    .downstream(include_self=False)
    .required_multi_asset_neighbors()
)


def follow_ups(refresh: Any) -> list[dg.SensorDefinition]:
    @dg.run_failure_sensor(
        request_job=refresh,
        description="When some simulations of a run or backfill fail, publishes the others.",
        minimum_interval_seconds=10,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def publish_sound_runs(context: dg.RunFailureSensorContext) -> dg.RunRequest | dg.SkipReason:
        run = context.dagster_run
        if RETRY in run.tags or not any(map(only_runs_failed, context.get_step_failure_events())):
            return dg.SkipReason("No simulation failed for the first time.")
        backfill = run.tags.get("dagster/backfill")
        asked = context.instance.get_backfill(backfill) if backfill else run
        waiting = _keys_after(context)
        if asked and asked.asset_selection:
            waiting = [key for key in waiting if key in asked.asset_selection]
        if not waiting:
            return dg.SkipReason("Nothing after the simulations was selected.")
        return dg.RunRequest(run.run_id, asset_selection=waiting)

    @dg.run_status_sensor(
        run_status=dg.DagsterRunStatus.SUCCESS,
        request_job=refresh,
        description="Tries once more the simulations that failed in a run that named no partition.",
        minimum_interval_seconds=10,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def retry_failed_runs(
        context: dg.RunStatusSensorContext, creatorsim: CreatorsimResource
    ) -> dg.RunRequest | dg.SkipReason:
        run = context.dagster_run
        events = context.instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_OBSERVATION)
        failed = {e.partition for log in events if (e := log.asset_observation)}
        if not failed or RETRY in run.tags:
            return dg.SkipReason("No simulation failed unseen.")
        project = creatorsim.open()
        if reason := unbudgeted_model(project.settings):
            return dg.SkipReason(reason)
        keys = [key for key in Versions(project).partition_keys().values() if key in failed]
        if not keys:
            return dg.SkipReason("The scenarios that failed have been edited since.")
        return dg.RunRequest(
            run.run_id,
            asset_selection=[SIMULATIONS, *_keys_after(context)],
            tags=range_of(keys) | {RETRY: run.run_id},
        )

    return [publish_sound_runs, retry_failed_runs]


def only_runs_failed(step_failure: dg.DagsterEvent) -> bool:
    """Whether the step made all its simulations, and failed only because some of them did."""
    known = step_failure.step_failure_data.user_failure_data
    return known is not None and FAILED_RUNS in known.metadata


def _keys_after(context: dg.RunStatusSensorContext) -> list[dg.AssetKey]:
    assert context.repository_def
    return sorted(AFTER_SIMULATIONS.resolve(context.repository_def.asset_graph))
