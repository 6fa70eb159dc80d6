import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest

from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.graph import STAGES, upstream_of
from pipeline.orchestration.lineage import SIMULATIONS
from pipeline.orchestration.metadata import key_of, markdown_table, name_of
from pipeline.storage.project import Project
from pipeline.storage.tables import PUBLISH, tables
from tests.orchestration.shown import instance_of, partition_keys
from tests.projects import NO_MODEL, with_model

FILLED = "select schema_name || '.' || table_name from duckdb_tables() where estimated_size > 0"
PLAIN = "llm.model = 'none'\n[scenarios.a]\n[scenarios.b]\nranker = 'pop'"
EVERYTHING = """
supply = {}
panel.conditions = ["majority"]
backtest.cutoff = 2024-01-01
collect.channels = ["@someone"]
adapters.tuned.scenario = "base"
past_tests.last.active_viewers = { change = 0.01, low = 0.0, high = 0.02 }

[scenarios]
base = { creator = "creagent", expert_notes = true }
student = { creator = "distilled", teacher = "base" }
as_logged = { ranker = "logged" }
as_tested = { from_test = "last" }
swept = { ranker = ["pop", "mf"] }
tested = { creator = "creagent", ranker = "pop", rollout = 0.5, expert_notes = true }
""" + "".join(
    f'{study} = {{ viewer = "recagent", study = "{study}" }}\n'
    for study in ("cocoon", "conformity", "diffusion", "memory_ablation", "next_items")
)


@pytest.fixture(scope="module")
def graph(published):
    return build_definitions(published.path).resolve_asset_graph()


def test_a_plain_study_shows_only_the_stages_that_it_uses_and_loading_writes_nothing(empty):
    graph = build_definitions(empty.configure(PLAIN).path).resolve_asset_graph()
    groups = ["raw", "sample", "world", "profiles", "simulation", "evaluation", "report", "records"]
    assert {node.group_name for node in graph.asset_nodes} == set(groups)
    assert all(node.is_materializable and node.description for node in graph.asset_nodes)
    gates = {key.name for key in graph.asset_check_keys if key.name.endswith("_gate")}
    stages = ("clean", "sample", "world", "profiles", "run", "simulate", "evaluate")
    assert gates == {f"{stage}_gate" for stage in stages}
    assert [path.name for path in empty.path.iterdir()] == ["creatorsim.toml"]


def test_every_table_that_has_rows_is_an_asset_and_few_assets_have_none(graph, published):
    shown = {name_of(node.key) for node in graph.asset_nodes} & tables().keys()
    filled = {name for (name,) in published.rows(FILLED)} | {"ops.status"}
    assert filled - shown == set()
    # Whether these have rows depends on what happens in the data and the runs.
    assert shown - filled <= {"clean.rejects", "sim.fallbacks", "sim.viewer_departures"}


def test_each_table_is_an_asset_under_some_settings_and_comes_after_what_it_reads(empty):
    settings = Project.open(empty.configure(EVERYTHING).path).settings
    graph = build_definitions(empty.path).resolve_asset_graph()
    shown = {name_of(node.key) for node in graph.asset_nodes}
    by_data = {"clean.impressions", "panel.interviews", "ops.failed_files", "ops.exports"}
    by_data |= {"models.item_vectors", "eval.replay"}
    by_data |= {name for name, table in tables().items() if table.stage == "impressions"}
    assert tables().keys() - shown == by_data
    assert shown >= {"raw.youtube_api", "sim.simulations", "warehouse", "report"}
    for table in (t for t in tables().values() if t.name in shown and t.stage != PUBLISH):
        parents = map(name_of, graph.get(key_of(table.name)).parent_keys)
        stages = {tables()[parent].stage for parent in parents if parent in tables()}
        assert stages <= {table.stage, *upstream_of(table.stage, settings)}, table.name
    gates = {key.name for key in graph.asset_check_keys if graph.get_check_spec(key).blocking}
    assert gates >= {f"{stage}_gate" for stage in STAGES if stage != "impressions"}


def test_publishing_follows_every_stage_directly_since_until_may_select_few(graph):
    parents = map(name_of, graph.get(dg.AssetKey("warehouse")).parent_keys)
    stages = {tables()[parent].stage for parent in parents}
    assert stages == {"clean", "sample", "profiles", "simulate", "evaluate"}


def test_scenarios_and_seeds_are_partitions_before_anything_has_run(empty):
    keys = partition_keys(build_definitions(empty.configure(NO_MODEL).path))
    assert list(keys) == ["pop/seed-0", "pop/seed-1", "mf/seed-0", "mf/seed-1"]


def test_dbt_models_show_their_private_parents_their_sql_and_their_tests(graph, published):
    items, candidates = key_of("small_youtube.items"), key_of("private.int_candidate_items")
    assert candidates in graph.get(items).parent_keys
    assert key_of("clean.videos") in graph.get(candidates).parent_keys
    assert graph.get(items).metadata["dagster_dbt/unique_id"] == "model.creatorsim.items"
    test = dg.AssetCheckKey(items, "items_key")
    assert graph.get_check_spec(test).blocking
    with instance_of(published) as instance:
        made = instance.get_latest_materialization_event(items).asset_materialization
        assert instance.get_latest_asset_check_evaluation_record(test).evaluation.passed
    assert '"private"."int_candidate_items"' in made.metadata["compiled_sql"].value


def test_a_run_from_the_command_line_shows_in_dagster(published):
    with instance_of(published) as instance:
        event = instance.get_latest_materialization_event(key_of("eval.comparison"))
        partitions = instance.get_materialized_partitions(SIMULATIONS)
    metadata = event.asset_materialization.metadata
    assert metadata["dagster/row_count"].value == published.value(
        "select count(*) from eval.comparison"
    )
    assert "| mf | pop | Creator retention |" in metadata["comparison"].value
    assert len(partitions) == 5


def test_the_verdict_is_a_tag_of_the_run_that_published_it(published):
    with instance_of(published) as instance:
        made = instance.get_latest_materialization_event(dg.AssetKey("report"))
        tags = instance.get_run_by_id(made.run_id).tags
    headline = made.asset_materialization.metadata["verdict"].value
    assert tags["verdict"] == headline


def test_no_comment_and_no_id_reaches_the_event_log(published):
    logs = b"".join(file.read_bytes() for file in published.path.glob("work/dagster/**/*.db*"))
    assert b"dagster/row_count" in logs
    first = published.rows("""
        (select text, author_id, comment_id, video_id from clean.comments limit 5)
        union all (select null, user_id, null, null from small_youtube.users limit 5)
        union all (select title, null, null, channel_id from clean.videos limit 5)
    """)
    assert [value for row in first for value in row if value and value.encode() in logs] == []


def test_a_failed_gate_is_an_error_check_and_materialises_nothing(copy, model):
    copy.configure(with_model(model.url) + "[sample]\nmin_items_per_creator = 999").cli("run")
    with instance_of(copy) as instance:
        events = [entry.dagster_event for entry in instance.all_logs(instance.get_runs()[0].run_id)]
    data = [event.event_specific_data for event in events if event]
    [failed] = [d for d in data if isinstance(d, dg.AssetCheckEvaluation) and not d.passed]
    assert (failed.check_name, failed.severity) == ("sample_gate", dg.AssetCheckSeverity.ERROR)
    assert "min_items_per_creator" in failed.description
    made = {d.materialization.asset_key.path[0] for d in data if hasattr(d, "materialization")}
    assert not made & {"small_youtube", "eval", "sim", "warehouse"}


@pytest.mark.slow
def test_one_partition_can_be_materialised_alone_and_the_rest_show_as_missing(copy, model):
    copy.configure(with_model(model.url).replace("seeds = 2", "seeds = 3"))
    definitions = build_definitions(copy.path)
    key = partition_keys(definitions)["mf/seed-2"]
    assert definitions.resolve_job_def("refresh").execute_in_process(partition_key=key).success
    assert copy.rows("select scenario, status from sim.runs where seed = 2 order by all") == [
        ("mf", "finished"),
        ("pop", "missing"),
    ]
    assert "pop, seed 2 (missing)" in copy.report


@pytest.mark.slow
def test_dg_loads_the_project(empty, monkeypatch):
    monkeypatch.setenv("CREATORSIM_DATA", str(empty.configure(NO_MODEL).path))
    dg_command = [Path(sys.executable).with_name("dg"), "list", "defs", "--json"]
    root = Path(__file__).parents[2]
    listed = subprocess.run(dg_command, cwd=root, capture_output=True, text=True, check=True)
    assert "sim/simulations" in listed.stdout


def test_metadata_shows_markdown_as_text():
    shown = markdown_table([{"title": "![x](y) | <b>\nnext"}]).value
    assert shown.splitlines()[2] == r"| \!\[x\](y) \| \<b\> next |"
