"""Jobs, and what starts them unattended."""

import os
from collections.abc import Collection
from pathlib import Path

import dagster as dg

from pipeline.errors import CreatorsimError, InputError
from pipeline.orchestration.failed_runs import follow_ups
from pipeline.orchestration.instance import OURS, end_abandoned_runs, is_busy
from pipeline.orchestration.lineage import COLLECTED, SIMULATIONS
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.versions import Versions
from pipeline.orchestration.watch import (
    has_work,
    unbudgeted_model,
    unfinished_delivery,
    unfinished_edit,
)
from pipeline.report.assets import is_fresh
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.project import Project
from pipeline.storage.tables import PUBLISH

UI_SESSION = "CREATORSIM_UI_SESSION"  # a variable that differs with each `creatorsim ui`
_BUSY = "A run is at work."


def automation(project: Project, keys: Collection[dg.AssetKey]) -> dg.Definitions:
    """`keys` are those of all our assets, by which our runs are told from other teams'."""
    everything = dg.AssetSelection.assets(*sorted(keys))
    refresh = dg.define_asset_job(
        "refresh",
        dg.AssetSelection.assets(*sorted({*keys} - {COLLECTED})),
        description="Bring everything up to date from raw/, and publish.",
        tags=OURS,
    )
    collect_and_refresh = dg.define_asset_job(
        "collect_and_refresh",
        everything,
        description="Fetch what is new from YouTube, if channels are set, and then refresh.",
        tags=OURS,
    )
    check_freshness = dg.define_asset_job(
        "check_freshness", dg.AssetSelection.checks(is_fresh), description="Is the warehouse stale?"
    )

    @dg.sensor(
        job=refresh,
        description="Refreshes once raw/ or the settings have changed, and are at rest.",
        minimum_interval_seconds=min(30, project.settings.automation.quiet_seconds),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def raw_changed(
        context: dg.SensorEvaluationContext, creatorsim: CreatorsimResource
    ) -> dg.RunRequest | dg.SkipReason:
        try:
            project = creatorsim.open()
        except CreatorsimError as error:
            return dg.SkipReason(str(error))
        instance = context.instance if context.instance_ref else None
        if instance:
            end_abandoned_runs(instance, project.folder)
        if is_busy(instance, project.folder, keys):
            return dg.SkipReason(_BUSY)
        if project.folder.is_demo or not has_work(project):
            context.update_cursor("published")
            return dg.SkipReason("Nothing in raw/ or the settings is unpublished.")
        # Not a run key: raw/ may return to an earlier state, and must then be run again.
        # A new UI tries again, since stopping the last one may have stopped its run.
        inputs = Versions(project).of(PUBLISH)
        state = fingerprint(inputs, project.settings, os.environ.get(UI_SESSION))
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

    def scheduled_refresh(
        context: dg.ScheduleEvaluationContext, creatorsim: CreatorsimResource
    ) -> dg.RunRequest | dg.SkipReason:
        """Collects and refreshes. Where a refresh would be unsafe, it only collects."""
        project = creatorsim.open()
        instance = context.instance if context.instance_ref else None
        if instance:
            end_abandoned_runs(instance, project.folder)
        if is_busy(instance, project.folder, keys):
            return dg.SkipReason(_BUSY)
        reason = unbudgeted_model(project.settings) or unfinished_delivery(project)
        if reason is None:
            return dg.RunRequest()
        if COLLECTED in keys:
            tags = {"creatorsim/no_refresh": reason}
            return dg.RunRequest(asset_selection=[COLLECTED], tags=tags)
        return dg.SkipReason(reason)

    running = dg.DefaultScheduleStatus.RUNNING
    schedules = [
        dg.ScheduleDefinition(
            name="hourly_freshness",
            job=check_freshness,
            cron_schedule="0 * * * *",
            default_status=running,
        )
    ]
    if (cron := project.settings.automation.cron) is not None:
        try:
            declare = dg.schedule(
                cron, job=collect_and_refresh, execution_timezone="UTC", default_status=running
            )
            schedules.append(declare(scheduled_refresh))
        except dg.DagsterInvalidDefinitionError:
            raise InputError(
                f"automation.cron: '{cron}' is no cron schedule. "
                '"0 6 * * *" is 06:00 UTC each day.'
            ) from None
    return dg.Definitions(
        jobs=[refresh, collect_and_refresh, check_freshness],
        sensors=[raw_changed, *(follow_ups(refresh) if SIMULATIONS in keys else ())],
        schedules=schedules,
    )
