"""Re-running on a folder that changes."""

import csv
import os
import shutil

import pytest

from tests.projects import SALTS, with_model

EVERYTHING_CURRENT = ("ops", "history", "sim")


def add_video(folder, number):
    """A new upload for the first creator drawn, who is in every cohort."""
    creator = folder.value("select creator_id from small_youtube.creators where draw_order = 1")
    (folder.raw / f"upload{number}.csv").write_text(
        "video_id,channel_id,title,category_id,published_at\n"
        f"new{number},{creator},A fresh upload,10,2025-01-0{number}T00:00:00Z\n"
    )
    return creator


def test_a_grown_folder_pays_only_for_who_changed_and_equals_one_built_afresh(copy, model):
    first = copy.rows("from eval.comparison")
    creator = add_video(copy, 1)
    viewer = (copy.raw / "comments.csv").read_text().splitlines()
    author = next(csv.DictReader(viewer))["author_id"]
    (copy.raw / "later.csv").write_text(
        f"video_id,author_id,published_at\nnew1,{author},2025-01-02\n"
    )
    copy.run()
    asked_again = """
        select distinct subject from ops.llm_calls where run_id is null and not cache_hit
        qualify count(*) over (partition by subject) > 2
    """
    assert copy.rows(asked_again) == [(creator,)]
    earlier = "select * exclude (version, data_version) from history.comparison where version = 1"
    assert copy.rows(earlier) == first != copy.rows("from eval.comparison")

    # Every table is built anew from raw/, and asks for the very runs that the grown folder made.
    grown, work = copy.tables(), copy.path / "work" / "real"
    shutil.rmtree(work / "staging")
    os.truncate(work / "build.duckdb", (work / "build.duckdb").stat().st_size // 2)
    model.requests.clear()
    said = copy.run().err
    assert "build.duckdb is damaged" in said and "5 of 5 were already finished" in said
    assert (copy.tables(), model.requests) == (grown, [])


@pytest.mark.slow
def test_new_data_gives_the_tables_of_a_build_from_nothing(copy, empty, model):
    add_video(copy, 1)
    copy.run()
    shutil.copytree(copy.raw, empty.raw)
    empty.with_secret(SALTS.secret).configure(with_model(model.url)).run()
    assert copy.tables(but=EVERYTHING_CURRENT) == empty.tables(but=EVERYTHING_CURRENT)
    current = "from sim.impressions semi join (from sim.runs where is_current) using (run_id) order by all"
    assert copy.rows(current) == empty.rows(current)


@pytest.mark.slow
def test_detail_is_kept_for_a_set_number_of_versions_and_evaluations_for_all(copy, model):
    copy.configure(with_model(model.url) + "[history]\nkeep_detail = 2")
    for number in (1, 2):
        add_video(copy, number)
        copy.run()
    assert copy.rows("""
        select version, count(distinct run_id), count(distinct steps.run_id)
        from history.long_term left join sim.steps using (run_id) group by all order by all
    """) == [(1, 5, 0), (2, 5, 5), (3, 5, 5)]
    assert len(list((copy.path / "work" / "real" / "runs").iterdir())) == 10


@pytest.mark.slow
def test_data_outside_the_sample_causes_no_simulation(copy, model):
    video = copy.value("select min(video_id) from clean.videos")
    (copy.raw / "one.csv").write_text(f"video_id,author_id,published_at\n{video},new,2025-04-01\n")
    assert "5 of 5 were already finished" in copy.run().err
    assert str(copy.value("select data_through from ops.status")) == "2025-04-01 00:00:00"
    assert model.requests == []
