"""Any change to the data is a version of it, so that `keep_detail` bounds the runs that it makes."""

import pytest

from pipeline.simulation.runs.plan import plan_runs
from pipeline.simulation.runs.stage import build
from pipeline.storage.database import records
from pipeline.storage.project import Project


def planned(project):
    with project.database() as connection:
        runs = plan_runs(connection, project).values()
    [version] = {run.data_version for run in runs}
    return version, [run.run_id for run in runs]


def test_each_kind_of_change_is_a_new_version_and_a_change_of_settings_is_none(copy):
    project = Project.open(copy.path)
    versions = [planned(project)[0]]
    other = Project.open(copy.path, changes={"scenarios": {"mf": {"ranker": "random"}}})
    assert planned(other)[0] == versions[0]
    for change in (
        "update clean.videos set view_count = view_count + 1 where rowid = 0",
        "update clean.videos set duration_seconds = 7 where rowid = 0",
        "update clean.channels set subscriber_count = 7 where rowid = 0",
        "update clean.comments set published_at = '2001-01-01' where rowid = 0",
        """insert into clean.impressions by name
        select 'u' as viewer_id, 'v' as video_id, date '2030-01-01' as shown_at, true as clicked""",
    ):
        with project.database() as connection:
            connection.execute(change)
        versions.append(planned(project)[0])
    assert len(set(versions)) == len(versions)


@pytest.mark.parametrize(("keep_detail", "earlier"), [(1, 0), (2, 2)])
def test_runs_that_still_hold_move_on_with_the_data_and_the_rest_stay_behind(
    copy, keep_detail, earlier
):
    changes = {"history": {"keep_detail": keep_detail}, "scenarios": {"mf": None}}
    project = Project.open(copy.path, changes=changes)
    first, run_ids = planned(project)
    with project.database() as connection:
        connection.execute("update clean.comments set like_count = 7777 where rowid = 0")
        build(project)
        assert len(records(connection, "from sim.runs where not is_current")) == earlier
    stored = project.runs.stored()
    assert {run["run_id"] for run in stored if run["data_version"] != first} == set(run_ids)
