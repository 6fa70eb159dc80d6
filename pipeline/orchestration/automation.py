"""Jobs, and what starts them unattended."""

import os
from pathlib import Path

import dagster as dg

from pipeline.errors import CreatorsimError, InputError
from pipeline.orchestration.graph import STAGES
from pipeline.orchestration.instance import end_abandoned_runs, has_living_run, is_own
from pipeline.orchestration.partitions import drop_outdated
from pipeline.orchestration.publication import is_fresh
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.stages import COLLECTED
from pipeline.orchestration.versions import note_reported
from pipeline.orchestration.watch import (
    has_work,
    unbudgeted_model,
    unfinished_delivery,
    unfinished_edit,
)
from pipeline.settings.model import Settings
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.folder import DataFolder
from pipeline.storage.tables import PUBLISH

UI_SESSION = "CREATORSIM_UI_SESSION"  # a variable that differs with each `creatorsim ui`

_STAGES = dg.AssetSelection.groups(*STAGES, PUBLISH)

refresh = dg.define_asset_job(
    "refresh", _STAGES, description="Bring everything up to date from raw/, and publish."
)
collect_and_refresh = dg.define_asset_job(
    "collect_and_refresh",
    dg.AssetSelection.assets(COLLECTED) | _STAGES,
    description="Fetch what is new from YouTube, then refresh.",
)
check_freshness = dg.define_asset_job(
    "check_freshness", dg.AssetSelection.checks(is_fresh), description="Is the warehouse stale?"
)


def raw_sensor(settings: Settings) -> dg.SensorDefinition:
    @dg.sensor(
        job=refresh,
        description="Refreshes once raw/ or the settings have changed, and are at rest.",
        minimum_interval_seconds=min(30, settings.automation.quiet_seconds),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def raw_changed(
        context: dg.SensorEvaluationContext, creatorsim: CreatorsimResource
    ) -> dg.RunRequest | dg.SkipReason:
        try:
            project = creatorsim.open()
        except CreatorsimError as error:
            return dg.SkipReason(str(error))
        if context.instance_ref:
            end_abandoned_runs(context.instance, project.folder)
        if _is_busy(context, project.folder):
            return dg.SkipReason("A run is at work.")
        if project.folder.is_demo or not has_work(project):
            context.update_cursor("published")
            return dg.SkipReason("Nothing in raw/ or the settings is unpublished.")
        # Not a run key: raw/ may return to an earlier state, and must then be run again.
        # A new UI tries again, since stopping the last one may have stopped its run.
        state = fingerprint(project.raw_files(), project.settings, os.environ.get(UI_SESSION))
        if state == context.cursor:
            return dg.SkipReason("A run was already started for these files and settings.")
        settings_file = Path(creatorsim.config or project.folder.config)
        if reason := (
            unbudgeted_model(project.settings)
            or unfinished_delivery(project)
            or unfinished_edit(project, settings_file)
        ):
            return dg.SkipReason(reason)
        context.update_cursor(state)
        return dg.RunRequest()

    return raw_changed


def outdated_sensor(folder: DataFolder, versions: dict[str, str]) -> dg.SensorDefinition:
    wanted = fingerprint(versions)

    @dg.sensor(
        description="Shows a simulation as missing once its inputs have changed. It starts no run.",
        minimum_interval_seconds=5,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def outdated_simulations(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        if context.cursor == wanted or folder.is_locked():
            return dg.SkipReason("Nothing has changed, or a run is at work.")
        outdated = drop_outdated(context.instance, versions)
        if outdated and is_own(context.instance, folder):
            note_reported(folder, "simulate", "")
        context.update_cursor(wanted)
        return dg.SkipReason(f"Simulations that are out of date: {len(outdated)}.")

    return outdated_simulations


def _is_busy(context: dg.SensorEvaluationContext, folder: DataFolder) -> bool:
    """A run from the UI frees the lock between its steps, and a backfill between its runs."""
    if folder.is_locked() or has_living_run(folder):
        return True
    latest = context.instance.get_backfills(limit=1) if context.instance_ref else []
    return any(backfill.status.value == "REQUESTED" for backfill in latest)


def schedules(settings: Settings) -> list[dg.ScheduleDefinition]:
    hourly = dg.ScheduleDefinition(
        name="hourly_freshness",
        job=check_freshness,
        cron_schedule="0 * * * *",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    if (cron := settings.automation.cron) is None:
        return [hourly]
    try:
        declare = dg.schedule(
            cron,
            name="scheduled_refresh",
            job=collect_and_refresh,
            execution_timezone="UTC",
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
        return [hourly, declare(_scheduled_refresh)]
    except dg.DagsterInvalidDefinitionError:
        raise InputError(
            f"automation.cron: '{cron}' is no cron schedule. \"0 6 * * *\" is 06:00 UTC each day."
        ) from None


def _scheduled_refresh(creatorsim: CreatorsimResource) -> dg.RunRequest | dg.SkipReason:
    """Collects and refreshes. Where a refresh would be unsafe, it only collects."""
    project = creatorsim.open()
    reason = unbudgeted_model(project.settings) or unfinished_delivery(project)
    if reason is None:
        return dg.RunRequest()
    if project.settings.collect.channels:
        return dg.RunRequest(asset_selection=[COLLECTED], tags={"creatorsim/no_refresh": reason})
    return dg.SkipReason(reason)
