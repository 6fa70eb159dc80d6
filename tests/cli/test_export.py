import csv
import shutil
from itertools import pairwise

import duckdb
import pyarrow.parquet as pq
import pytest

from pipeline.privacy.aggregates import AGGREGATES
from pipeline.storage.folder import DataFolder
from pipeline.storage.publication import Publication
from pipeline.storage.tables import tables


def exported(folder, out, *arguments):
    outcome = folder.cli("export", *arguments, "--out", str(out), "--format", "parquet")
    assert outcome.code == 0, outcome.err
    return {path.stem: pq.read_table(path).to_pylist() for path in out.iterdir()}


def test_by_default_nothing_names_a_person_and_small_cohorts_are_suppressed(published, tmp_path):
    files = exported(published, tmp_path)
    assert {"eval.comparison", "eval.group_impact"} <= files.keys() <= AGGREGATES.keys()
    for name in AGGREGATES:
        ids = {column.name for column in tables()[name].columns if column.name.endswith("_id")}
        assert ids <= {"run_id"}, name
    truth = dict(published.rows("select (scenario, metric), mean from eval.summary"))
    for row in files["eval.summary"]:
        is_small = row["scenario"] == "agents"  # of 8 creators
        assert row["is_suppressed"] == is_small
        assert row["mean"] == (None if is_small else truth[row["scenario"], row["metric"]])
    assert published.value("select count(*) from ops.exports") == 0


def test_no_two_points_of_the_exposure_curve_lie_only_a_few_creators_apart(published, tmp_path):
    [rows] = exported(published, tmp_path, "eval.exposure_curve", "--min-group", "5").values()
    cohort = published.value("select max(creators) from sim.runs where scenario = 'mf'")
    shown = [r["creator_share"] for r in rows if r["scenario"] == "mf" and r["mean"] is not None]
    assert len(shown) > 2
    assert all((b - a) * cohort >= 5 for a, b in pairwise(shown))


@pytest.mark.parametrize(
    ("sizes", "hidden"),
    [
        ([10, 11, 12], []),
        ([9, 20, 12], [9, 12]),  # or the total would give the 9 away
        ([1, 2, 20, 12], [1, 2, 12]),  # the two together are still too few
        ([5, 6, 20, 12], [5, 6]),
    ],
)
def test_a_suppressed_group_cannot_be_had_from_the_total(published, empty, tmp_path, sizes, hidden):
    empty.path.mkdir()
    with duckdb.connect(shutil.copy(published.warehouse, empty.warehouse)) as connection:
        connection.execute("delete from eval.group_impact")
        connection.execute(
            "insert into eval.group_impact by name select 'mf' as scenario, 'pop' as baseline, "
            "'genre' as grouped_by, n as label, n as creators, 1 as difference from unnest(?) t(n)",
            [sizes],
        )
    [rows] = exported(empty, tmp_path / "out", "eval.group_impact").values()
    assert [int(r["label"]) for r in rows if r["difference"] is r["creators"] is None] == hidden
    assert len(rows) == len(sizes)


@pytest.mark.parametrize(
    ("scored", "sizes", "shown", "has_parity"),
    [
        (60, [10, 20, 30], [10, 20, 30], True),
        (61, [10, 20, 30], [20, 30], False),  # one person is in no subgroup
        (63, [10, 20, 30, 3], [20, 30], False),  # the worst hides the 3, so parity must not tell it
        (82, [20, 15, 44, 3], [20, 44], True),
    ],
)
def test_neither_the_total_nor_parity_gives_a_subgroup_away(
    published, empty, tmp_path, scored, sizes, shown, has_parity
):
    empty.path.mkdir()
    with duckdb.connect(shutil.copy(published.warehouse, empty.warehouse)) as connection:
        key = "by name select 'panel' as source, 'full' as condition"
        connection.execute(f"""
            insert into eval.individual_fidelity {key}, {scored} as people;
            insert into eval.subgroup_fidelity {key}, 'age' as attribute, n as subgroup, n as people
                from unnest({sizes}) t(n);
            insert into eval.parity {key}, 'age' as attribute, 0.5 as parity_difference, 60 as people,
                {sizes[0]} as worst_subgroup, {sizes[2]} as best_subgroup
        """)
    files = exported(empty, tmp_path / "out", "eval.parity", "eval.subgroup_fidelity")
    assert [int(r["subgroup"]) for r in files["eval.subgroup_fidelity"] if r["subgroup"]] == shown
    [parity] = files["eval.parity"]
    assert (parity["parity_difference"] == 0.5) == has_parity and "people" not in parity


@pytest.mark.parametrize(("played", "is_suppressed"), [(9, True), (10, False)])
def test_a_study_counts_the_viewers_that_a_model_played(
    published, empty, tmp_path, played, is_suppressed
):
    empty.path.mkdir()
    with duckdb.connect(shutil.copy(published.warehouse, empty.warehouse)) as connection:
        connection.execute(f"""
            update sim.runs set viewer = 'recagent' where scenario = 'mf';
            insert into sim.agents by name select run_id, range as agent_id, 'viewer' as role
                from sim.runs, range({played}) where scenario = 'mf';
            insert into eval.study_summary by name select unnest(['mf', 'pop']) as scenario
        """)
    [rows] = exported(empty, tmp_path / "out", "eval.study_summary").values()
    assert [row["is_suppressed"] for row in rows] == [is_suppressed, False]


def test_individual_rows_need_the_flag_which_is_logged(copy, tmp_path):
    out = tmp_path / "out"
    with duckdb.connect(copy.warehouse) as connection:
        connection.execute("create table eval.later as select '=1+1' as note")
    for name in ("eval.creator_impact", "eval.later"):
        refusal = copy.cli("export", name, "--out", str(out))
        assert (refusal.code, "--individual" in refusal.err, out.exists()) == (2, True, False)
    assert copy.cli("export", "eval.later", "--individual", "--out", str(out)).code == 0
    assert list(csv.reader((out / "eval.later.csv").read_text().splitlines())) == [
        ["note"],
        ["'=1+1"],
    ]
    logged = "select table_name, row_count, file from ops.exports"
    assert copy.rows(logged) == [("eval.later", 1, str(out / "eval.later.csv"))]


@pytest.mark.slow
def test_the_log_starts_no_run_and_outlives_the_warehouse_and_work(copy, tmp_path):
    files = exported(copy, tmp_path / "out", "--individual")
    assert files["eval.creator_impact"] and "clean.comments" not in files
    assert Publication.current(DataFolder(copy.path))
    copy.warehouse.unlink()
    shutil.rmtree(copy.path / "work")
    copy.run("--until", "clean")
    assert {name for (name,) in copy.rows("select table_name from ops.exports")} == files.keys()


def test_wrong_input_is_refused_and_no_file_is_replaced(published, empty, tmp_path):
    mine = tmp_path / "eval.summary.csv"
    mine.write_text("mine")
    for folder, arguments, words in [
        (published, ["--out", str(tmp_path)], "exists already"),
        (published, ["eval.sumary"], "did you mean 'eval.summary'"),
        (published, ["--out", str(published.raw / "x")], "Name another"),
        (empty, [], "no warehouse"),
    ]:
        outcome = folder.cli("export", *arguments)
        assert (outcome.code, words in outcome.err) == (2, True), outcome.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
