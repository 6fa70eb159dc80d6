"""What Dagster's UI shows of a folder, worked out by Dagster's own code."""

from contextlib import contextmanager

from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.instance import open_instance
from pipeline.orchestration.lineage import SIMULATIONS
from pipeline.storage.folder import DataFolder


@contextmanager
def instance_of(folder):
    with open_instance(DataFolder(folder.path.resolve())) as instance:
        yield instance


def run_of(partition):
    """`mf/seed-0`, without the scenario's version."""
    return partition.partition("@")[0]


def partition_keys(definitions):
    keys = definitions.resolve_asset_graph().get(SIMULATIONS).partitions_def.get_partition_keys()
    return {run_of(key): key for key in keys}


def after_a_reload(folder):
    """The groups with an asset that is unsynced or missing, and the partitions that are not green."""
    graph = build_definitions(folder.path).resolve_asset_graph()
    with instance_of(folder) as instance:
        statuses = CachingStaleStatusResolver(instance, graph, LoadingContextForTest(instance))
        groups = {
            node.group_name
            for node in graph.asset_nodes
            if statuses.get_status(node.key).value != "FRESH"
        }
        partitions = graph.get(SIMULATIONS).partitions_def
        keys = partitions.get_partition_keys()
        found = instance.get_status_by_partition(SIMULATIONS, keys, partitions) or {}
        shown = {key: found[key].value.lower() if found.get(key) else "missing" for key in keys}
        for key in keys:
            if shown[key] == "materialized" and statuses.get_stale_causes(SIMULATIONS, key):
                shown[key] = "unsynced"
    return groups, {run_of(k): status for k, status in shown.items() if status != "materialized"}
