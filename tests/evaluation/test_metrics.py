"""Each built-in metric, from dbt, on runs that are small enough to work out by hand."""

import pytest

from pipeline.evaluation.build import metrics_of_one_run
from pipeline.evaluation.catalogue import built_in_metrics
from pipeline.evaluation.measuring import declare_metrics
from pipeline.project_files import read_sql
from pipeline.storage.database import connect, records
from pipeline.storage.dbt import build_models
from pipeline.storage.warehouse import empty_stage

SAMPLE = """
insert into small_youtube.items by name
    select unnest(['a', 'b', 'c', 'd', 'e']) as creator_id, creator_id as item_id, 'Music' as genre;
insert into small_youtube.interactions by name
    select creator_id from (values ('a', 6), ('b', 8), ('c', 1), ('d', 1)) t (creator_id, n), range(n);
"""

# Step 1 is the warm-up. After it a is shown 12 times and b 4 times; e left in it, and d after.
PAPER = """
insert into sim.runs by name select 'paper' as run_id, 3 as steps, 1 as warmup_steps, 9 as viewers;
insert into sim.departures values ('paper', 3, 'd'), ('paper', 1, 'e');
insert into sim.cohort by name
    select 'paper' as run_id, unnest(['a', 'b', 'c', 'd', 'e']) as creator_id, unnest([1, 0.25, 1, 1, 1]) as rate;
insert into sim.steps by name select 'paper' as run_id, *
    from (values (1, 9, 9, 4, 1, 9, 9, 9), (2, 1, 2, 4, 1, 2, 2, 2), (3, 5, 6, 3, 1, 5, 14, 2))
    t (step, slate_relevance, best_relevance, creators_remaining, items_made, active_viewers, impressions, watches);
insert into sim.items by name select 'paper' as run_id, *
    from (values ('s', 1, 'Sports', 'c'), ('m', 2, 'Music', 'a'), ('c', 3, 'Comedy', 'b'))
    t (item_id, step, genre, creator_id);
insert into sim.impressions by name select 'paper' as run_id, step, viewer_id, item_id
    from (values (1, 'wide', 's', 9), (2, 'narrow', 'm', 2), (3, 'narrow', 'm', 6), (3, 'wide', 'm', 4), (3, 'wide', 'c', 4))
    t (step, viewer_id, item_id, times), range(times);
update sim.runs set scenario = run_id, seed = 0, status = 'finished', is_current = true;
"""

# Of 80 steps after a warm-up of 4, the last quarter is 65 to 84. Of the five real creators, `big` has
# the most reward in all, `young` first uploaded at step -9, and `dormant` has nothing to show.
# The newcomers' 30 days end at steps 40, 70, 80 and 90; `stays` and `early` upload again in time.
# `late` uploads twice on its first day (step 50.4 is 50, under another id), and then a day too late.
FITTED = """
insert into sim.runs by name select 'fitted' as run_id, 84 as steps, 4 as warmup_steps, 10 as viewers;
insert into sim.run_settings values ('fitted', 'simulation.world', 'fitted');
insert into sim.cohort by name select 'fitted' as run_id, 1 as rate, *
    from (values
        ('big', 0, 900, 50, 10), ('one_hit', 0, 900, 1, 400), ('young', 0, 10, 1, 5), ('old', 0, 900, 2, null),
        ('dormant', 0, 900, 1, 1), ('early', 10, 0, 0, null), ('stays', 40, 0, 0, null), ('late', 50, 0, 0, 9999),
        ('recent', 60, 0, 0, null)
    ) t (creator_id, joined_at_step, tenure_days, real_uploads, real_reward);
insert into sim.items by name select 'fitted' as run_id, 'Music' as genre, creator_id || step as item_id, *
    from (values
        ('big', 0), ('one_hit', 0), ('young', 0), ('old', 0), ('early', 10), ('early', 11), ('stays', 40), ('stays', 70),
        ('late', 50), ('late', 50.4), ('late', 81), ('recent', 60)
    ) t (creator_id, step);
insert into sim.impressions by name
    select 'fitted' as run_id, 'v' as viewer_id, step, item_id, 'watch' as action, 1800 as watch_seconds
    from (values
        (20, 'young0.0', 1), (21, 'young0.0', 1), (70, 'big0.0', 10), (70, 'one_hit0.0', 4), (69, 'stays40.0', 3),
        (70, 'stays40.0', 1)
    ) t (step, item_id, times), range(times);
insert into sim.steps by name
    select 'fitted' as run_id, range as step, 4 as impressions, 3 as watches, 1.5 as expected_watches, 1800 as watch_seconds,
        1 as items_made, range as active_creators, 104 - range as retained_creators, (range in (10, 40, 50, 60))::integer as new_creators,
        6 + range as viewers_remaining
    from range(1, 85);
update sim.runs set scenario = run_id, seed = 0, status = 'finished', is_current = true;
"""


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """The paper run with the metrics that it has unasked, and then both with all of them."""
    path = tmp_path_factory.mktemp("metrics") / "build.duckdb"
    with connect(path) as connection:
        for stage in ("sample", "simulate"):
            empty_stage(connection, stage)
        connection.execute(SAMPLE + PAPER)
        alone = metrics_of_one_run(path)
        connection.execute(FITTED)
        declare_metrics(connection, built_in_metrics())
        build_models(path, ["+period_values,tag:evaluate"])
        yield connection, alone


def measured(database, run, period="all"):
    query = "select metric, value from eval.period_values where run_id = ? and period = ?"
    return dict(database[0].execute(query, [run, period]).fetchall())


def test_a_paper_run_has_the_nine_metrics_of_the_paper_world(database):
    assert database[1] == pytest.approx(
        {
            "user_welfare": 4,
            "click_rate": 4 / 16,
            "relevance_lost": 1 - 6 / 8,
            "creator_retention": 3 / 4,
            "exposure_gini": 56 / (5 * 16),  # the gaps between pairs of 0, 0, 0, 4 and 12
            "exposure_merit_gini": 8 / (4 * 4),  # of 2, 2, 0 and 0, since e has no merit
            "worst_off_exposure": 0,
            "genre_diversity": (1 + 0) / 2,
            "supply_diversity": 1,
        }
    )


def test_a_period_counts_only_its_own_steps(database):
    end = measured(database, "paper", "end")
    assert (end["user_welfare"], end["click_rate"], end["supply_diversity"]) == (2, 2 / 14, 0)
    assert end["exposure_gini"] == pytest.approx(48 / (5 * 14))


def test_beside_a_fitted_run_a_paper_run_has_every_metric(database):
    found = measured(database, "paper")
    assert found.keys() == built_in_metrics().keys()
    assert {name: found[name] for name in found.keys() - database[1].keys()} == {
        "watch_time": None,
        "active_viewers": 3.5,
        "viewer_retention": 1,
        "uploads": 2,
        "active_creators": 3,
        "new_creators": 0,
        "new_creator_survival": None,
        "small_creator_exposure": 12 / 16,  # b has the most real interactions
        "new_creator_exposure": 0,
    }


def test_a_fitted_run_counts_expected_watches_and_mean_active_creators(database):
    whole, end = measured(database, "fitted"), measured(database, "fitted", "end")
    assert (whole["user_welfare"], end["user_welfare"], end["click_rate"]) == (120, 30, 1.5 / 4)
    assert (whole["active_creators"], end["active_creators"]) == (44.5, 74.5)
    assert (whole["uploads"], whole["new_creators"], whole["watch_time"]) == (80, 4, 40)
    assert (end["creator_retention"], end["viewer_retention"]) == (20 / 100, 90 / 10)


def test_a_fitted_run_leaves_out_creators_with_nothing_to_show(database):
    gaps = 5 * (4 + 4 + 10) + 2 * (10 - 4)  # between pairs of 4, 4, 10 and five zeros
    assert measured(database, "fitted", "end")["exposure_gini"] == pytest.approx(gaps / (8 * 18))


def test_small_and_new_creators_exposure(database):
    whole, end = measured(database, "fitted"), measured(database, "fitted", "end")
    assert (whole["small_creator_exposure"], end["small_creator_exposure"]) == (10 / 20, 8 / 18)
    assert (whole["new_creator_exposure"], end["new_creator_exposure"]) == (4 / 20, 3 / 18)


def test_survival_is_of_the_newcomers_whose_30_days_end_in_the_period(database):
    periods = ("all", "first", "middle", "end")
    found = [measured(database, "fitted", period)["new_creator_survival"] for period in periods]
    assert found == [pytest.approx(2 / 3), None, 1, 1 / 2]


@pytest.mark.parametrize(("run", "first_step"), [("paper", 2), ("fitted", 5)])
def test_an_arm_of_all_viewers_has_the_runs_own_shares(database, run, first_step):
    with database[0].cursor() as connection:
        connection.execute(f"""
            create temp view cohort as from sim.cohort where run_id = '{run}';
            create temp view items as from sim.items where run_id = '{run}';
            create temp view impressions as from sim.impressions where run_id = '{run}' and step >= {first_step};
            create temp view arms as select distinct viewer_id, 'treatment' as arm from impressions
        """)
        arm = {
            row["metric"]: row["value"] for row in records(connection, read_sql("simulate/arms"), 1)
        }
    whole = measured(database, run)
    shares = [name for name in arm if "exposure" in name or name == "genre_diversity"]
    assert len(shares) == 5
    assert [arm[name] for name in shares] == pytest.approx([whole[name] for name in shares])
    assert arm["watch_time"] == {"paper": None, "fitted": 10}[run]
