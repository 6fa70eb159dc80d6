"""The UI's colours are true, and its main path succeeds."""

import logging

import dagster as dg
import pytest
from dagster._core.execution.backfill import PartitionBackfill
from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.test_utils import (
    InProcessTestWorkspaceLoadTarget,
    create_test_daemon_workspace_context,
)
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._daemon.backfill import execute_backfill_iteration

from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.partitions import SIMULATIONS, shown
from tests.orchestration.shown import after_a_reload, instance_of
from tests.projects import with_model

AFTER_RUNS = {"simulate", "evaluate", "publish"}
FAILS_ONCE = """
import numpy as np

class Ranker:
    def __init__(self, platform):
        if platform.seed == 1:
            raise ValueError("not on this seed")

    def fit(self, *_):
        pass

    def score(self, viewers, items, catalog, rng):
        return np.zeros((len(viewers), len(items)))
"""


def test_a_published_folder_is_in_sync_and_each_partition_has_its_own_figures(copy):
    assert after_a_reload(copy) == (set(), {})
    with instance_of(copy) as instance:
        figures = {key: event.metadata for key, event in shown(instance).items()}
    assert sorted(
        (key, own["run_id"].value, own["watches"].value) for key, own in figures.items()
    ) == copy.rows("""
        select scenario || '/seed-' || seed, run_id, sum(watches)
        from sim.runs join sim.steps using (run_id) group by all order by all
    """)


@pytest.mark.parametrize(
    ("before", "after", "groups", "missing"),
    [
        ('ranker = "pop"', 'ranker = "random"', AFTER_RUNS, ["pop/seed-0", "pop/seed-1"]),
        (
            "[scenarios.mf]",
            "[scenarios.new]\ncreator = 'history'\nseeds = 1\n[scenarios.mf]",
            AFTER_RUNS,
            ["new/seed-0"],
        ),
        (
            "[simulation]",
            "[evaluation]\nentropy_bin_bits = 1\n[simulation]",
            {"evaluate", "publish"},
            [],
        ),
        ("[simulation]", "[execution]\nworkers = 3\n[simulation]", set(), []),
    ],
)
def test_exactly_what_a_setting_affects_is_out_of_date(copy, model, before, after, groups, missing):
    copy.configure(with_model(model.url).replace(before, after))
    assert after_a_reload(copy) == (groups, dict.fromkeys(missing, "missing"))


def test_a_changed_raw_file_outdates_everything(copy):
    (copy.raw / "videos.csv").touch()
    groups, partitions = after_a_reload(copy)
    assert groups > {"clean", "sample", "profiles", "models", *AFTER_RUNS}
    assert list(partitions.values()) == ["missing"] * 5


@pytest.mark.slow
def test_only_the_partition_that_raised_has_failed_and_an_edit_outdates_its_plug_in(copy, model):
    (copy.path / "mine.py").write_text(FAILS_ONCE)
    loaded = build_definitions(copy.path).resolve_job_def("refresh")
    copy.configure(
        with_model(model.url)
        + "[scenarios.mine]\ncreator = 'history'\nranker = 'mine:Ranker'\n[execution]\nworkers = 1"
    )
    with instance_of(copy) as instance:  # as the sensor does, before any reload
        assert loaded.execute_in_process(instance=instance).success
    assert after_a_reload(copy) == (set(), {"mine/seed-1": "failed"})

    (copy.path / "mine.py").write_text(FAILS_ONCE.replace("== 1", "== 2"))
    assert after_a_reload(copy) == (
        AFTER_RUNS,
        {"mine/seed-0": "missing", "mine/seed-1": "missing"},
    )


def test_a_failed_gate_fails_no_partition(copy):
    (copy.raw / "more.csv").write_text("video_id,author_id,published_at\nv,b,never\n")
    assert copy.cli("run").code == 2
    assert set(after_a_reload(copy)[1].values()) == {"missing"}


def test_materialize_all_succeeds(copy, model, monkeypatch, tmp_path):
    """The daemon's own loop, with its runs in this process. test_daemon.py has the real one."""
    monkeypatch.setenv("CREATORSIM_DATA", str(copy.path))
    code = tmp_path / "location.py"
    code.write_text("import runpy\ndefs = runpy.run_module('pipeline.definitions')['defs']")
    origin = LoadableTargetOrigin(python_file=str(code), attribute="defs")
    target = InProcessTestWorkspaceLoadTarget(InProcessCodeLocationOrigin(origin))
    at_once = {
        "run_launcher": {
            "module": "dagster._core.launcher.sync_in_memory_run_launcher",
            "class": "SyncInMemoryRunLauncher",
        },
        "run_coordinator": {
            "module": "dagster._core.run_coordinator",
            "class": "DefaultRunCoordinator",
        },
    }
    with (
        dg.instance_for_test(at_once) as instance,
        create_test_daemon_workspace_context(target, instance) as workspace,
    ):
        graph = workspace.create_request_context().asset_graph
        everything = sorted(graph.materializable_asset_keys)
        instance.add_backfill(
            PartitionBackfill.from_asset_partitions(
                "all",
                graph,
                None,
                everything,
                0.0,
                {},
                instance,
                all_partitions=True,
                title=None,
                description=None,
                run_config=None,
            )
        )
        for _ in range(10):
            assert not any(execute_backfill_iteration(workspace, logging.getLogger("daemon")))
        assert instance.get_backfill("all").status.value == "COMPLETED_SUCCESS"
        unused = instance.get_latest_materialization_event(dg.AssetKey(["sim", "memories"]))
        assert "no rows" in unused.asset_materialization.metadata["note"].value
        assert len({event.metadata["run_id"].value for event in shown(instance).values()}) == 5
        assert instance.get_materialized_partitions(SIMULATIONS) == shown(instance).keys()
