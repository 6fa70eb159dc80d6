"""The user's metrics/ and checks/."""

import shutil

import pytest

from pipeline.errors import InputError
from pipeline.evaluation.catalogue import all_metrics
from pipeline.evaluation.measuring import measure_own
from pipeline.evaluation.own_checks import run_own_checks
from pipeline.evaluation.own_sql import own_queries
from pipeline.evaluation.settings import DecisionSettings
from pipeline.storage.database import connect, scalar

SKIPS = """-- label: Skipped items
-- direction: lower
select run_id, period, count(*) as value
from sim.impressions join eval.periods using (run_id)
where action <> 'watch' and step between first_step and last_step
group by all;
"""


def write(folder, file, text, encoding="utf-8"):
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text(text, encoding=encoding)


@pytest.fixture
def database(published, tmp_path):
    return shutil.copy(published.path / "work" / "real" / "build.duckdb", tmp_path / "build.duckdb")


def test_they_join_the_decision_without_simulating_and_a_failure_publishes_nothing(copy, model):
    write(copy.path, "metrics/skips.sql", SKIPS)
    write(copy.path, "checks/all_decided.sql", "from eval.decision where reason is null")
    tests = "select metric, p_adjusted from eval.comparison where metric <> 'skips' order by all"
    before, settings = copy.rows(tests), (copy.path / "creatorsim.toml").read_text()
    outcome = copy.configure(settings + "[decision]\nguardrails.skips = 0.1").run()
    assert "5 of 5 were already finished" in outcome.err
    assert copy.value("select margin from eval.decision_metrics where metric = 'skips'") == 0.1
    assert "Skipped items" in copy.report.split("</header>")[0]
    assert copy.rows(tests) == before
    assert copy.rows("select period from eval.period_comparison where metric = 'skips'") == [
        ("all",),
        ("first",),
        ("end",),
    ]
    assert copy.value("select passed from ops.checks where name = 'all_decided' and is_current")

    published = copy.warehouse.read_bytes()
    write(copy.path, "checks/no_hold.sql", "select scenario from eval.decision")
    outcome = copy.cli("run")
    assert outcome.code == 1
    assert "checks/no_hold.sql found 1 wrong row: scenario = mf." in outcome.err
    assert copy.warehouse.read_bytes() == published


@pytest.mark.parametrize(
    ("header", "encoding", "expected"),
    [
        ("-- label: A, b\r\n-- direction: lower\r\n", "utf-8-sig", ("A, b", "lower")),
        ('\n/* Label = "Né"\n   Direction = Lower is better */', "utf-16", ("Né", "lower")),
        ("-- label: Reach; direction: up\n", "utf-8", ("Reach", "higher")),
        ("-- Anything at all.\nselect 1 -- label: no\n union ", "utf-8", ("mine", None)),
    ],
)
def test_a_comment_at_the_top_gives_label_and_direction(tmp_path, header, encoding, expected):
    write(tmp_path, "metrics/mine.sql", f"{header}select 1", encoding)
    metric = all_metrics(tmp_path, DecisionSettings())["mine"]
    assert (metric.label, metric.direction) == expected


def test_a_metric_may_not_take_a_built_in_name(tmp_path):
    write(tmp_path, "metrics/click_rate.sql", "select 1")
    with pytest.raises(InputError, match=r"metrics/click_rate\.sql: there is already"):
        all_metrics(tmp_path, DecisionSettings())


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("selec 1", "syntax error"),
        ("-- nothing yet", "no statement"),
        ("-- direction: sideways\nselect 1", "'sideways' is unclear"),
        ("delete from sim.steps", "must be one SELECT"),
        ("select 1; drop table sim.steps", "must be one SELECT"),
        ("create table sim.x as pivot sim.runs on status", "read-only mode"),
        ("copy sim.steps to '{folder}/out.csv'", "must be one SELECT"),
        ("from read_text('{folder}/metrics/mine.sql')", "Permission Error"),
        ("select run_id, wathces as value from sim.steps", '"wathces" not found'),
        ("select run_id, 1 as value from sim.runs, eval.summary", "summary does not exist"),
        ("select run_id, 1 as value from history.long_term", "does not exist"),
        ("select run_id, seed from sim.runs", "it has run_id, seed"),
        ("select run_id, watches as value from sim.steps", "several rows for one run"),
        ("select run_id, status as value from sim.runs", "must be a number"),
        ("select distinct scenario as run_id, 1 as value from sim.runs", "no id of a run"),
    ],
)
def test_a_faulty_metric_is_named_with_its_cause(database, tmp_path, sql, words):
    write(tmp_path, "metrics/mine.sql", sql.format(folder=tmp_path))
    with pytest.raises(InputError, match=r"metrics/mine\.sql") as refusal:
        measure_own(database, [all_metrics(tmp_path, DecisionSettings())["mine"].own])
    assert words in str(refusal.value)
    assert not (tmp_path / "out.csv").exists()
    with connect(database) as connection:
        assert scalar(connection, "select count(*) from sim.steps")


def test_a_metric_may_read_the_built_in_ones_and_is_null_where_it_has_no_number(database, tmp_path):
    sql = """select run_id, value / seed as VALUE from eval.long_term
        where metric = 'user_welfare' and scenario = 'mf' -- seed 0 gives infinity"""
    write(tmp_path, "metrics/mine.sql", sql)
    measure_own(database, own_queries(tmp_path, "metrics"))
    with connect(database) as connection:
        counts = "select (count(*), count(value)) from inputs.own_metric_values"
        assert scalar(connection, counts) == (5, 1)


def test_a_check_can_warn_and_a_faulty_one_fails(database, tmp_path):
    write(tmp_path, "checks/broken.sql", "from sim.nothing")
    write(tmp_path, "checks/many.sql", "-- severity: warning\nfrom range(5000)")
    with connect(database):  # as a stage holds it
        broken, many = run_own_checks(database, own_queries(tmp_path, "checks"))
    assert (broken.severity, broken.passed, many.severity, many.passed) == (
        "error",
        False,
        "warning",
        False,
    )
    assert "checks/broken.sql" in broken.message and "nothing does not exist" in broken.message
    assert "over 1,000 wrong rows: range = 0; range = 1; range = 2." in many.message
