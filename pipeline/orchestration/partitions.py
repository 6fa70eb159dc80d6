"""Keeps the colour of each partition true: made on today's inputs, failed, or missing."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import dagster as dg

SIMULATIONS = dg.AssetKey(["sim", "simulations"])
VERSION, FAILED = "inputs", "failed because"  # keys of a partition's metadata
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}

_AT_ONCE = 500


def shown(instance: dg.DagsterInstance) -> dict[str, dg.AssetMaterialization]:
    """The latest materialisation of each partition that shows as materialised."""
    made = dg.DagsterEventType.ASSET_MATERIALIZATION
    ids = list(instance.get_latest_storage_id_by_partition(SIMULATIONS, made).values())
    found = {}
    for start in range(0, len(ids), _AT_ONCE):
        among = dg.AssetRecordsFilter(SIMULATIONS, storage_ids=ids[start : start + _AT_ONCE])
        for record in instance.fetch_materializations(among, _AT_ONCE).records:
            if (event := record.asset_materialization) and event.partition:
                found[event.partition] = event
    return found


def is_sound(event: dg.AssetMaterialization, version: str) -> bool:
    return _version(event) == version and FAILED not in event.metadata


def drop_outdated(instance: dg.DagsterInstance, versions: Mapping[str, str]) -> list[str]:
    """Returns the partitions that now show as missing.

    Dagster never calls a partitioned asset unsynced, and can wipe only all of its partitions. So
    those that still hold are reported again.
    """
    events = {key: event for key, event in shown(instance).items() if key in versions}
    outdated = [key for key, e in events.items() if _version(e) != versions[key]]
    if outdated:
        instance.wipe_assets([SIMULATIONS])
        for key, event in events.items():
            if is_sound(event, versions[key]):
                instance.report_runless_asset_event(event)
    return outdated


def show_failures(
    instance: dg.DagsterInstance, keys: Sequence[str], reasons: Mapping[str, str]
) -> None:
    """Dagster calls a partition failed only if its run did, and ours goes on to publish the rest.

    So each stretch of partitions that failed for one reason gets a failed run of its own.
    """
    partitions = dg.StaticPartitionsDefinition(list(keys))
    for reason, stretch in groupby(keys, reasons.get):
        if reason is not None:
            failed = list(stretch)
            _failing_job(partitions, reason).execute_in_process(
                QUIET, instance, tags=range_of(failed), raise_on_error=False
            )


def range_of(keys: Sequence[str]) -> dict[str, str]:
    """The tags that make one Dagster run cover these partitions, which lie in a row."""
    return {
        "dagster/asset_partition_range_start": keys[0],
        "dagster/asset_partition_range_end": keys[-1],
    }


def _version(event: dg.AssetMaterialization) -> object:
    return event.metadata[VERSION].value if VERSION in event.metadata else None


def _failing_job(partitions: dg.StaticPartitionsDefinition, reason: str) -> dg.JobDefinition:
    @dg.asset(key=SIMULATIONS, partitions_def=partitions)
    def fail() -> None:
        raise dg.Failure(reason)

    job = dg.define_asset_job("failed_simulations", [fail])
    return dg.Definitions(assets=[fail], jobs=[job]).resolve_job_def(job.name)
