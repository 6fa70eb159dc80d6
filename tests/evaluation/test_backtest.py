import duckdb
import pandas as pd
import pytest

from pipeline.orchestration.graph import upstream_of
from pipeline.orchestration.receipts import run_stage
from pipeline.simulation.runs.plan import plan_runs
from pipeline.storage.project import Project
from tests.projects import with_model


def rewrite(folder, name, statement):
    file = folder.raw / f"{name}.csv"
    with duckdb.connect() as connection:
        connection.register("given", pd.read_csv(file, dtype=str))
        connection.execute(f"create table {name} as from given")
        connection.execute(statement)
        connection.table(name).df().to_csv(file, index=False)


def change_the_future(folder, cutoff):
    later = f"published_at >= '{cutoff}'"
    rewrite(
        folder, "videos", f"update videos set category_id = '44', title = 'Other' where {later}"
    )
    rewrite(folder, "videos", "update videos set view_count = '7'")  # counts go on growing
    rewrite(folder, "channels", "update channels set subscriber_count = '7'")
    rewrite(folder, "comments", f"update comments set text = 'Other' where {later}")
    rewrite(folder, "comments", f"delete from comments where {later} and rowid % 2 = 0")


def test_nothing_after_the_cutoff_reaches_a_profile_or_a_run(copy, model):
    def what_runs_are_made_from():
        project = Project.open(copy.path)
        with project.database() as connection:
            for name in upstream_of("simulate", project.settings):
                run_stage(project, name)
            ids = [run.run_id for run in plan_runs(connection, project).values()]
            return ids, connection.execute("select count(*) from clean.comments").fetchall()

    cutoff = copy.value("select quantile_disc(published_at, 0.75)::date from clean.videos")
    settings = f"[backtest]\ncutoff = {cutoff}\n[sample]\nmin_interactions_per_user = 5"
    copy.configure(with_model(model.url) + settings)
    ids, comments = what_runs_are_made_from()
    assert model.requests
    model.requests.clear()
    change_the_future(copy, cutoff)
    later_ids, later_comments = what_runs_are_made_from()
    assert (later_ids, model.requests) == (ids, [])
    assert later_comments < comments


@pytest.mark.slow
def test_data_after_the_cutoff_changes_only_the_score(empty, model, published):
    cutoff = published.value("select quantile_disc(published_at, 0.75)::date from clean.videos")
    settings = f"[backtest]\ncutoff = {cutoff}\n[sample]\nmin_interactions_per_user = 5"
    empty.fill().configure(with_model(model.url) + settings).run()
    before = empty.tables()
    assert empty.value(f"select max(interacted_at) < '{cutoff}' from small_youtube.interactions")
    assert "backtest" in empty.report

    change_the_future(empty, cutoff)
    model.requests.clear()
    assert "5 of 5 were already finished" in empty.run().err

    after = empty.tables()
    assert model.requests == []
    changed = {name for name in after if after[name] != before[name]}
    assert {name for name in changed if not name.startswith(("clean.", "history."))} == {
        "eval.creator_alignment",
        "eval.dataset_stats",
        "eval.genre_backtest",
        "sim.runs",  # the same runs, under a later version of the data
    }
    assert "Creator by creator" in empty.report
    # Every later item is now in a genre that no agent knew of.
    assert empty.rows("select distinct round(preference_js, 9) from eval.creator_alignment") == [
        (1,)
    ]


def test_a_cutoff_outside_the_data_is_refused(copy, model):
    outcome = copy.configure(with_model(model.url) + "[backtest]\ncutoff = 1999-01-01").cli("run")
    assert outcome.code == 2
    assert "cutoff = 1999-01-01 needs videos on both sides" in outcome.err
