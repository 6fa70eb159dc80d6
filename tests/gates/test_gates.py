"""What fails a gate reaches nothing downstream, in that run or in a later one."""

import json
import socket
from functools import partial

import pytest

from pipeline.errors import CreatorsimError
from pipeline.evaluation.build import build_tables
from pipeline.orchestration.graph import STAGES, upstream_of
from pipeline.orchestration.publish import publish
from pipeline.orchestration.receipts import make_runs, run_stage
from pipeline.simulation.rankers.bpr import PersonalisedRanking
from pipeline.simulation.runs import draft
from pipeline.storage.database import connect
from pipeline.storage.project import Project
from tests.model_server import valid_reply
from tests.projects import with_model


def assert_blocked(folder, stage, code, *words):
    before = (folder.warehouse.read_bytes(), folder.report)
    outcome = folder.cli("run")
    assert outcome.code == code, outcome.err
    assert outcome.err.count("Error:") == 1
    assert "Traceback" not in outcome.err
    for word in words:
        assert word in outcome.err
    project = Project.open(folder.path)
    later = [name for name in STAGES if stage in upstream_of(name, project.settings)]
    steps = [partial(run_stage, name=name) for name in later if not STAGES[name].is_optional]
    for step in [*steps, *[make_runs] * ("simulate" in later), publish]:
        with pytest.raises(CreatorsimError, match=f"The {stage} stage has not passed"):
            step(project)
    assert (folder.warehouse.read_bytes(), folder.report) == before


@pytest.mark.parametrize("until", [["--until", "clean"], pytest.param([], marks=pytest.mark.slow)])
def test_a_file_of_bad_rows_is_stopped_and_the_run_after_its_removal_is_whole(
    copy, model, published, until
):
    bad = copy.raw / "more.csv"
    bad.write_text("video_id,author_id,published_at\nv,a,2021-01-01\nv,b,never\nv,,2021-01-01\n")
    assert_blocked(copy, "clean", 2, "clean gate failed", "more.csv: 2 of 3", "max_reject_share")
    assert_blocked(copy, "clean", 2, "more.csv")

    bad.unlink()
    copy.run(*until)
    later = ("small_youtube", "profiles", "models", "sim", "eval") if until else ()
    assert copy.tables(but=("ops", *later)) == published.tables(but=("ops", *later))
    assert model.requests == []
    failed = "select count(*), any_value(is_current) from ops.checks where not passed and gate = 'clean' and severity = 'error'"
    assert copy.rows(failed) == [(2, False)]


def test_a_missing_column_is_named(copy):
    (copy.raw / "videos.csv").write_text("video_id,category_id,published_at\nv,10,2021-01-01\n")
    assert_blocked(copy, "clean", 2, "videos.csv", "channel_id")


def test_a_missing_file_is_named(copy):
    (copy.raw / "videos.csv").unlink()
    assert_blocked(copy, "clean", 2, "No videos were found in raw/")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("min_items_per_creator = 999", "min_items_per_creator = 999 leaves no creators"),
        pytest.param(
            "min_interactions_per_user = 999",
            "min_interactions_per_user = 999 leaves no users",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_an_empty_sample_names_the_threshold_that_emptied_it(copy, model, setting, message):
    copy.configure(f"{with_model(model.url)}[sample]\n{setting}")
    assert_blocked(copy, "sample", 2, message, "[sample]")


def echo(body):
    copied = " ".join(body["messages"][1]["content"].split()[:16])
    values = json.loads(valid_reply(body))
    return json.dumps({key: copied if " " in text else text for key, text in values.items()})


@pytest.mark.parametrize("reply", [lambda body: "", pytest.param(echo, marks=pytest.mark.slow)])
def test_empty_and_copied_profiles_are_stopped_and_not_cached(copy, model, reply):
    model.reply = reply
    copy.configure(with_model(model.url, 'revision = "new"'))
    assert_blocked(copy, "profiles", 1, "gave no valid profile", "max_fallback_share")

    model.reply = valid_reply
    model.requests.clear()
    run_stage(Project.open(copy.path), "profiles")
    assert len(model.requests) == 2 * copy.value("select count(*) from profiles.creators")


def test_an_unreachable_model_is_named(copy):
    with socket.socket() as unused:  # bound but not listening, so connections are refused
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        copy.configure(with_model(address, 'revision = "new"'))
        assert_blocked(copy, "profiles", 2, address)


@pytest.mark.slow
def test_failed_runs_are_left_out_and_named_and_the_rest_is_published(copy, model, monkeypatch):
    def lose_a_step(folder, run_id, settings, world, steps, earlier_items):
        if settings["ranker"] == "random":
            steps = list(steps)[:-1]
        write_run(folder, run_id, settings, world, steps, earlier_items)

    write_run = draft.write_run
    model.reply = lambda body: "no"
    copy.configure(
        with_model(model.url).replace("steps = 6", "steps = 5\nranker = 'pop'")
        + "[scenarios.short]\ncreator = 'history'\nranker = 'random'\nseeds = 1\n"
        + "[scenarios.raises]\ncreator = 'history'\nranker = 'bpr'\nseeds = 1\n"
    )
    with monkeypatch.context() as broken:
        broken.setattr(draft, "write_run", lose_a_step)
        broken.setattr(PersonalisedRanking, "fit", lambda *_: 1 / 0)
        outcome = copy.cli("run")

    assert outcome.code == 1
    assert "The rest is published" in outcome.err, outcome.err
    failed = copy.rows(
        "select run_id, reason from sim.runs where status = 'failed' order by scenario"
    )
    expected = ["no valid reply for", "ZeroDivisionError", "1 steps are missing"]
    for (_, reason), words in zip(failed, expected, strict=True):
        assert words in reason
        assert words in outcome.err
        assert words in copy.report
    for name, rows in copy.tables().items():
        held = {run_id for run_id, _ in failed} & {
            cell for row in rows for cell in row[:3] if isinstance(cell, str)
        }
        assert bool(held) == (name == "sim.runs")
    assert copy.rows("select distinct scenario from eval.comparison") == [("mf",)]

    model.reply = valid_reply
    assert "4 of 7 were already finished" in copy.run().err
    assert copy.rows("select distinct status from sim.runs") == [("finished",)]


def test_a_metric_out_of_range_is_stopped(copy, model, monkeypatch):
    def with_a_wrong_model(database, *arguments):
        checks = build_tables(database, *arguments)
        with connect(database) as connection:
            connection.execute("update eval.long_term set value = 7 where metric = 'click_rate'")
        return checks

    monkeypatch.setattr("pipeline.evaluation.build.build_tables", with_a_wrong_model)
    copy.configure(with_model(model.url) + "[evaluation]\nentropy_bin_bits = 0.5")
    assert_blocked(copy, "evaluate", 1, "click_rate of agents is 7.0, outside 0 to 1")


def test_a_stage_that_was_built_on_other_settings_is_not_read(copy, model):
    copy.configure(with_model(model.url) + "[sample]\nseed = 1")
    with pytest.raises(CreatorsimError, match="The sample stage has not passed"):
        make_runs(Project.open(copy.path))
