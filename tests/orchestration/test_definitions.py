import dagster as dg
import pytest

from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.graph import STAGES, upstream_of
from pipeline.orchestration.metadata import markdown_table
from pipeline.storage.project import Project
from pipeline.storage.tables import PUBLISH, tables
from tests.projects import with_model


@pytest.fixture
def graph(empty):
    return build_definitions(empty.path).resolve_asset_graph()


def instance_of(folder):
    return dg.DagsterInstance.from_config(str(folder.path / "work" / "dagster"))


def name(key):
    return ".".join(key.path)


def test_the_asset_keys_of_release_1_stay_and_every_table_has_one(graph, empty):
    groups = {}
    for node in graph.asset_nodes:
        groups.setdefault(node.group_name, set()).add(name(node.key))
        assert node.description
    expected = {
        "collect": "raw.youtube_api",
        "clean": """clean.channels clean.comments clean.rejects clean.videos ops.files
            clean.impressions ops.failed_files
            panel.answers panel.interviews panel.questions panel.respondents""",
        "sample": """eval.dataset_stats small_youtube.creators small_youtube.funnel
            small_youtube.interactions small_youtube.items small_youtube.replies
            small_youtube.users""",
        "profiles": "profiles.by_model profiles.creators profiles.expert_notes profiles.viewers",
        "models": "models.adapters models.distilled",
        "simulate": """sim.cohort sim.decisions sim.departures sim.impressions sim.items
            sim.run_settings sim.runs sim.scenarios sim.simulations sim.steps sim.sweeps
            sim.agents sim.answers sim.contacts sim.fallbacks sim.memories sim.messages sim.plans
            sim.searches sim.slates sim.viewer_departures""",
        "evaluate": """eval.comparison eval.creator_alignment eval.creator_impact
            eval.creator_outcomes eval.creator_reward eval.distillation_gap eval.exploit_by_reward
            eval.exposure_curve eval.genre_mix eval.group_impact eval.long_term
            eval.metrics eval.periods eval.period_values eval.period_comparison eval.tenure_impact
            eval.decision eval.decision_metrics eval.sweep_choice
            eval.genre_backtest eval.interval_shares eval.tipping_points
            eval.next_genre eval.offline eval.step_metrics eval.summary eval.viewer_alignment
            eval.viewer_genres eval.cocoon eval.conformity eval.diffusion eval.memory_ablation
            eval.next_items eval.study_comparison eval.study_summary""",
        "individuals": """eval.individual_comparison eval.individual_fidelity eval.parity
            eval.person_fidelity eval.subgroup_fidelity individuals.answers individuals.notes
            individuals.people individuals.predictions individuals.questions
            individuals.subgroups eval.construct_fidelity eval.construct_comparison
            eval.experiment_effects eval.experiment_replication eval.predicted_effects""",
        "impressions": """eval.click_calibration eval.click_prediction models.log_measures
            models.position_effect""",
        "supply": """eval.creator_forecast eval.supply_backtest eval.supply_calibration
            eval.supply_totals""",
        "publish": "report warehouse",
    }
    for group, keys in expected.items():
        assert groups[group] >= set(keys.split())
    assert set().union(*groups.values()) >= tables().keys()
    assert not empty.path.exists()  # loading writes nothing


def test_scenarios_and_seeds_are_partitions_before_anything_has_run(graph):
    keys = graph.get(dg.AssetKey(["sim", "simulations"])).partitions_def.get_partition_keys()
    assert keys[:4] == ["pop/seed-0", "pop/seed-1", "pop/seed-2", "mf/seed-0"]


def test_each_stage_has_a_blocking_gate(graph):
    blocking = {key.name for key in graph.asset_check_keys if graph.get_check_spec(key).blocking}
    stages = ("clean", "sample", "profiles", "models", "run", "simulate", "evaluate", "individuals")
    assert blocking == {f"{stage}_gate" for stage in (*stages, *STAGES)}


def test_lineage_passes_through_private_models_and_a_dbt_table_shows_its_sql(graph):
    def parents(table):
        return set(map(name, graph.get(dg.AssetKey(table.split("."))).parent_keys))

    assert {"clean.comments", "clean.videos"} <= parents("small_youtube.interactions")
    assert parents("panel.answers") == set()
    assert "eval.comparison" in parents("history.comparison")
    assert "```sql" in graph.get(dg.AssetKey(["small_youtube", "users"])).description


def test_every_table_belongs_to_a_stage_and_comes_after_all_that_it_reads(graph, empty):
    settings = Project.open(empty.path).settings
    for table in (table for table in tables().values() if table.stage != PUBLISH):
        allowed = {table.stage, "collect", *upstream_of(table.stage, settings)}
        parents = graph.get(dg.AssetKey(table.name.split("."))).parent_keys
        assert {graph.get(key).group_name for key in parents} <= allowed, table.name


def test_a_run_from_the_command_line_shows_in_dagster(published):
    with instance_of(published) as instance:
        event = instance.get_latest_materialization_event(dg.AssetKey(["eval", "comparison"]))
        partitions = instance.get_materialized_partitions(dg.AssetKey(["sim", "simulations"]))
    metadata = event.asset_materialization.metadata
    assert metadata["dagster/row_count"].value == 9
    assert "| mf | pop | Creator retention |" in metadata["comparison"].value
    assert len(partitions) == 5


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
    job = build_definitions(copy.path).resolve_job_def("refresh")
    assert job.execute_in_process(partition_key="mf/seed-2").success
    assert copy.rows("select scenario, status from sim.runs where seed = 2 order by all") == [
        ("mf", "finished"),
        ("pop", "missing"),
    ]
    assert "pop, seed 2 (missing)" in copy.report


def test_previews_show_markdown_as_text():
    shown = markdown_table([{"title": "![x](y) | <b>\nnext"}]).value
    assert shown.splitlines()[2] == r"| \!\[x\](y) \| \<b\> next |"
