"""Jobs, and what starts them unattended."""

import os

import dagster as dg

from pipeline.defs.instance import end_abandoned_runs
from pipeline.defs.publication import is_fresh
from pipeline.defs.resources import CreatorsimResource
from pipeline.defs.simulations import all_partitions
from pipeline.defs.stages import COLLECTED
from pipeline.defs.watch import has_unpublished_data, unbudgeted_model, unfinished_delivery
from pipeline.errors import InputError
from pipeline.project.fingerprints import fingerprint
from pipeline.settings.model import Settings
from pipeline.stages.graph import STAGES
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
        description="Refreshes once raw/ has changed and the delivery is complete.",
        minimum_interval_seconds=min(30, settings.automation.quiet_seconds),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def raw_changed(
        context: dg.SensorEvaluationContext, creatorsim: CreatorsimResource
    ) -> dg.RunRequest | dg.SkipReason:
        project = creatorsim.open()
        if context.instance_ref:
            end_abandoned_runs(context.instance, project.folder)
        if project.folder.is_demo or not has_unpublished_data(project):
            context.update_cursor("published")
            return dg.SkipReason("Nothing in raw/ is unpublished.")
        # Not a run key: raw/ may return to an earlier state, and must then be run again.
        # A new UI tries again, since stopping the last one may have stopped its run.
        state = fingerprint(project.raw_files(), project.settings, os.environ.get(UI_SESSION))
        if state == context.cursor:
            return dg.SkipReason("A run was already started for these files and settings.")
        if reason := unbudgeted_model(project.settings) or unfinished_delivery(project):
            return dg.SkipReason(reason)
        context.update_cursor(state)
        return dg.RunRequest(tags=all_partitions(project.settings))

    return raw_changed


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
        return dg.RunRequest(tags=all_partitions(project.settings))
    if project.settings.collect.channels:
        return dg.RunRequest(asset_selection=[COLLECTED], tags={"creatorsim/no_refresh": reason})
    return dg.SkipReason(reason)
