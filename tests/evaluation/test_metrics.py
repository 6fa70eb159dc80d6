"""Each metric's SQL on a run small enough to work out by hand."""

import shutil

import duckdb
import pytest

from pipeline.evaluation import catalogue
from pipeline.evaluation.catalogue import built_in_metrics
from pipeline.evaluation.measuring import measure_built_in
from pipeline.storage.tables import store_rows

NEW = ["uploads", "active_creators", "new_creators", "watch_time", "active_viewers"]

# Step 1 is the warm-up. After it a is shown 12 times and b 4 times; e left in it, and d after.
RUN = """
create schema private; create schema eval;
create table private.stg_runs as select 'r' as run_id, 3 as steps, 1 as warmup_steps, 9 as viewers,
    false as is_fitted, false as viewers_can_leave;
create table eval.periods as
    from (values ('r', 'all', 2, 3), ('r', 'first', 2, 2)) t (run_id, period, first_step, last_step);
create table private.int_item_steps as select 'r' as run_id, *
    from (values (1, 'c', 9, 9), (2, 'a', 2, 2), (3, 'a', 10, 1), (3, 'b', 4, 1))
    t (step, creator_id, exposures, watches);
create table private.int_real_creators as
    from (values ('a', 6), ('b', 8), ('c', 1), ('d', 1), ('e', 0)) t (creator_id, interactions_per_item);
create table eval.creator_outcomes as select 'r' as run_id, unnest([null, null, null, 3, 1]) as left_at_step;
insert into sim.cohort by name
    select 'r' as run_id, unnest(['a', 'b', 'c', 'd', 'e']) as creator_id, unnest([1, 0.25, 1, 1, 1]) as rate;
insert into sim.steps by name select 'r' as run_id, *
    from (values (1, 9, 9, 4, 1, 9), (2, 1, 2, 4, 1, 2), (3, 5, 6, 3, 1, 5))
    t (step, slate_relevance, best_relevance, creators_remaining, items_made, active_viewers);
insert into sim.items by name select 'r' as run_id, *
    from (values ('s', 1, 'Sports', 'c'), ('m', 2, 'Music', 'a'), ('c', 3, 'Comedy', 'b'))
    t (item_id, step, genre, creator_id);
insert into sim.impressions by name select 'r' as run_id, *
    from (values (3, 'wide', 'm'), (3, 'wide', 'm'), (3, 'wide', 'c'), (2, 'wide', 's'),
        (2, 'narrow', 'm'), (1, 'narrow', 's')) t (step, viewer_id, item_id);
"""


@pytest.fixture
def run():
    with duckdb.connect() as connection:
        for name in ("cohort", "steps", "items", "impressions"):
            store_rows(connection, f"sim.{name}", [])
        yield connection.execute(RUN)


def measured(connection, period="all", named=()):
    measure_built_in(connection, built_in_metrics(), named)
    query = "select metric, value from inputs.metric_values where period = ?"
    return dict(connection.execute(query, [period]).fetchall())


def test_a_paper_run_has_the_nine_metrics_of_the_paper_world(run):
    assert measured(run) == pytest.approx(
        {
            "user_welfare": 4,
            "click_rate": 4 / 16,
            "relevance_lost": 1 - 6 / 8,
            "creator_retention": 3 / 4,
            "exposure_gini": 56 / (5 * 16),  # the gaps between pairs of 0, 0, 0, 4 and 12
            "exposure_merit_gini": 8 / (4 * 4),  # of 2, 2, 0 and 0, since e has no merit
            "worst_off_exposure": 0,
            "genre_diversity": (1.5 + 0) / 2,
            "supply_diversity": 1,
        }
    )


def test_a_period_counts_only_its_own_steps(run):
    first = measured(run, "first")
    assert (first["user_welfare"], first["click_rate"], first["relevance_lost"]) == (2, 1, 0.5)
    assert (first["creator_retention"], first["exposure_gini"]) == (1, 0.8)
    assert (first["genre_diversity"], first["supply_diversity"]) == (0, 0)


def test_a_paper_run_has_the_other_metrics_where_the_decision_names_them(run):
    found = measured(run, named=NEW)
    assert [found[name] for name in NEW] == [2, 3, 0, None, 3.5]


def test_a_fitted_run_has_them_anyway_and_leaves_out_creators_with_nothing_to_show(run):
    run.execute("""
        update private.stg_runs set is_fitted = true;
        update sim.steps set active_creators = 50 + step, retained_creators = 50 - 10 * step,
            new_creators = step, watch_seconds = 1800 * step
    """)
    found = measured(run)
    assert [found[name] for name in NEW] == [2, 53, 5, 2.5, 3.5]
    assert found["creator_retention"] == 20 / 40
    assert found["exposure_gini"] == 24 / (3 * 16)
    assert measured(run, "first")["creator_retention"] == 30 / 40


def test_a_metric_is_one_sql_file_and_its_yaml(copy, tmp_path, monkeypatch, model):
    folder = shutil.copytree(catalogue.BUILT_IN, tmp_path / "metrics")
    (folder / "largest_pool.sql").write_text(
        "select run_id, period, max(pool_size) as value from window_steps group by all"
    )
    with (folder / "_metrics.yml").open("a") as declarations:
        declarations.write(
            "largest_pool: {label: Largest pool, meaning: Most items on offer., side: viewers, "
            "unit: count, direction: higher, range: [1, null]}"
        )
    monkeypatch.setattr(catalogue, "BUILT_IN", folder)
    settings = (copy.path / "creatorsim.toml").read_text()
    printed = copy.configure(settings + '[decision]\nprimary = "largest_pool"').run().out
    pools = "select max(pool_size) from sim.steps where step > 4 group by run_id order by 1"
    ours = "from eval.long_term where metric = 'largest_pool'"
    assert copy.rows(f"select value {ours} order by 1") == copy.rows(pools)
    assert copy.value("select count(*) from eval.comparison where metric = 'largest_pool'") == 1
    assert copy.value("select primary_metric from eval.decision") == "largest_pool"
    assert "Largest pool" in printed
    assert "Most items on offer." in copy.report
    assert copy.cli("export", "eval.summary", "--out", str(tmp_path / "out")).code == 0
    assert "largest_pool" in (tmp_path / "out" / "eval.summary.csv").read_text()
