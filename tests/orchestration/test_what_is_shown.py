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
from pipeline.orchestration.lineage import SIMULATIONS
from pipeline.orchestration.partitions import range_of, shown
from tests.orchestration.shown import after_a_reload, instance_of, partition_keys, run_of
from tests.projects import with_model

AFTER_RUNS = {"simulation", "evaluation", "report", "records"}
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
        figures = {run_of(key): event.metadata for key, event in shown(instance).items()}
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
            {"evaluation", "report", "records"},
            [],
        ),
        ("[simulation]", "[execution]\nworkers = 3\n[simulation]", set(), []),
    ],
)
def test_exactly_what_a_setting_affects_is_out_of_date(copy, model, before, after, groups, missing):
    copy.configure(with_model(model.url).replace(before, after))
    assert after_a_reload(copy) == (groups, dict.fromkeys(missing, "missing"))


def history(folder):
    with instance_of(folder) as instance:
        records = instance.fetch_materializations(SIMULATIONS, 100).records
    return {(record.partition_key, record.run_id) for record in records}


def test_an_edit_erases_no_history_and_undoing_it_brings_the_partitions_back(copy, model):
    before = history(copy)
    copy.configure(with_model(model.url).replace('ranker = "pop"', 'ranker = "random"'))
    assert after_a_reload(copy)[1] == {"pop/seed-0": "missing", "pop/seed-1": "missing"}
    copy.configure(with_model(model.url))
    assert after_a_reload(copy) == (set(), {})
    assert history(copy) == before


def test_a_changed_raw_file_outdates_everything_and_erases_no_history(copy):
    before = history(copy)
    (copy.raw / "videos.csv").touch()
    groups, partitions = after_a_reload(copy)
    assert groups >= {"raw", "sample", "profiles", *AFTER_RUNS}
    assert list(partitions.values()) == ["unsynced"] * 5
    assert history(copy) == before


@pytest.mark.slow
def test_materialize_unsynced_makes_the_runs_that_new_data_outdated(copy, model):
    """Dagster leaves out a partitioned asset that has no partition missing."""
    before = copy.rows("select run_id from sim.runs where is_current")
    copy.configure(with_model(model.url) + "[sample]\nmax_users = 90")
    job = build_definitions(copy.path).resolve_job_def("refresh")
    unsynced = job.asset_layer.executable_asset_keys - {SIMULATIONS}
    with instance_of(copy) as instance:
        assert job.execute_in_process(instance=instance, asset_selection=list(unsynced)).success
    after = copy.rows("select run_id from sim.runs where is_current and status = 'finished'")
    assert (len(after), set(before) & set(after)) == (5, set())
    assert after_a_reload(copy) == (set(), {})


def with_a_crash(folder, model):
    (folder.path / "mine.py").write_text(FAILS_ONCE)
    mine = "[scenarios.mine]\ncreator = 'history'\nranker = 'mine:Ranker'\n[execution]\nworkers = 1"
    return folder.configure(with_model(model.url) + mine)


@pytest.mark.slow
def test_only_the_partition_that_raised_has_failed_and_an_edit_outdates_its_plug_in(copy, model):
    before = history(copy)
    outcome = with_a_crash(copy, model).cli("run")
    assert (outcome.code, after_a_reload(copy)) == (1, (set(), {"mine/seed-1": "failed"}))
    assert {run_of(key) for key, _ in history(copy) - before} == {"mine/seed-0"}
    warnings = copy.rows(
        "select message from ops.checks where is_current and gate = 'evaluate' and not passed"
    )
    assert any(
        "mine, seed 1, failed" in text and "not on this seed" in text for (text,) in warnings
    )
    assert not any("raise seeds" in text for (text,) in warnings)

    (copy.path / "mine.py").write_text(FAILS_ONCE.replace("== 1", "== 2"))
    missing = {"mine/seed-0": "missing", "mine/seed-1": "missing"}
    assert after_a_reload(copy) == (AFTER_RUNS, missing)


def follow_up(definitions, sensor, instance, result):
    """Run what a sensor asks for once a run has ended."""
    context = dg.build_run_status_sensor_context(
        sensor_name=sensor,
        dagster_event=result.all_events[-1],
        dagster_instance=instance,
        dagster_run=result.dagster_run,
        resources=definitions.resources,
        repository_def=definitions.get_repository_def(),
    )
    request = definitions.resolve_sensor_def(sensor)(
        context if result.success else context.for_run_failure()
    )
    if isinstance(request, dg.SkipReason):
        return None
    return definitions.resolve_job_def("refresh").execute_in_process(
        instance=instance,
        asset_selection=request.asset_selection,
        tags=request.tags,
        raise_on_error=False,
    )


@pytest.mark.slow
def test_an_unattended_run_publishes_the_rest_and_its_retry_colours_the_partition(copy, model):
    with_a_crash(copy, model)
    copy.configure(
        (copy.path / "creatorsim.toml").read_text().replace("[llm]", "[llm]\nmax_calls = 99")
    )
    definitions = build_definitions(copy.path)
    with instance_of(copy) as instance:
        result = definitions.resolve_job_def("refresh").execute_in_process(instance=instance)
        assert "not on this seed" in copy.report
        retry = follow_up(definitions, "retry_failed_runs", instance, result)
        assert follow_up(definitions, "publish_sound_runs", instance, retry) is None
    assert after_a_reload(copy) == (set(), {"mine/seed-1": "failed"})


@pytest.mark.slow
def test_a_run_that_names_a_failing_partition_fails_and_the_rest_is_published(copy, model):
    definitions = build_definitions(with_a_crash(copy, model).path)
    keys = [key for run, key in partition_keys(definitions).items() if run.startswith("mine")]
    with instance_of(copy) as instance:
        result = definitions.resolve_job_def("refresh").execute_in_process(
            instance=instance, tags=range_of(keys), raise_on_error=False
        )
        assert not result.success
        published = follow_up(definitions, "publish_sound_runs", instance, result)
        assert follow_up(definitions, "retry_failed_runs", instance, published) is None
    assert "not on this seed" in copy.report
    assert after_a_reload(copy) == (set(), {"mine/seed-1": "failed"})


def test_a_failed_gate_fails_no_partition(copy):
    (copy.raw / "more.csv").write_text("video_id,author_id,published_at\nv,b,never\n")
    assert copy.cli("run").code == 2
    assert set(after_a_reload(copy)[1].values()) == {"unsynced"}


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
        assert len({event.metadata["run_id"].value for event in shown(instance).values()}) == 5
        assert instance.get_materialized_partitions(SIMULATIONS) == shown(instance).keys()
