"""What Dagster's UI shows of a folder, worked out by Dagster's own code."""

from contextlib import contextmanager

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.instance import open_instance
from pipeline.orchestration.partitions import SIMULATIONS
from pipeline.storage.folder import DataFolder


@contextmanager
def instance_of(folder):
    with open_instance(DataFolder(folder.path.resolve())) as instance:
        yield instance


def after_a_reload(folder):
    """The groups with an asset that is unsynced or missing, and each partition's status."""
    definitions = build_definitions(folder.path)
    graph = definitions.resolve_asset_graph()
    with instance_of(folder) as instance:
        with dg.build_sensor_context(instance=instance) as context:
            definitions.resolve_sensor_def("outdated_simulations").evaluate_tick(context)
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
        for key in (key for key in keys if shown[key] == "materialized"):
            assert statuses.get_stale_causes(SIMULATIONS, key) == [], key
    return groups, {key: status for key, status in shown.items() if status != "materialized"}
