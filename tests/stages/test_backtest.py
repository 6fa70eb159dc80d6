import duckdb
import pytest

from tests.projects import with_model


def rewrite(folder, name, statement):
    file = folder.raw / f"{name}.csv"
    with duckdb.connect() as connection:
        connection.execute(f"create table {name} as from read_csv('{file}', all_varchar = true)")
        connection.execute(statement)
        connection.execute(f"copy {name} to '{file}'")


@pytest.mark.slow
def test_data_after_the_cutoff_changes_only_the_score(empty, model, published):
    cutoff = published.value("select quantile_disc(published_at, 0.75)::date from clean.videos")
    settings = f"[backtest]\ncutoff = {cutoff}\n[sample]\nmin_interactions_per_user = 5"
    empty.fill().configure(with_model(model.url) + settings).run()
    before = empty.tables()
    assert empty.value(f"select max(interacted_at) < '{cutoff}' from small_youtube.interactions")
    assert "backtest" in empty.report

    later = f"published_at >= '{cutoff}'"
    rewrite(empty, "videos", f"update videos set category_id = '44', title = 'Other' where {later}")
    rewrite(empty, "videos", "update videos set view_count = '7'")  # counts go on growing
    rewrite(empty, "channels", "update channels set subscriber_count = '7'")
    rewrite(empty, "comments", f"update comments set text = 'Other' where {later}")
    rewrite(empty, "comments", f"delete from comments where {later} and rowid % 2 = 0")
    model.requests.clear()
    assert "5 of 5 were already finished" in empty.run().err

    after = empty.tables()
    assert model.requests == []
    changed = {name for name in after if after[name] != before[name]}
    assert {name for name in changed if not name.startswith(("clean.", "history."))} == {
        "eval.creator_alignment",
        "eval.dataset_stats",
        "eval.genre_backtest",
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
