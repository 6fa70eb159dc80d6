"""The manual's own rankers, planted A/B tests and the notebook, through the whole pipeline."""

import json
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pipeline.api import compare, simulate
from pipeline.errors import InputError
from tests.projects import Folder
from tests.report.browser import assert_reads_well

MANUAL = (Path(__file__).parents[2] / "docs" / "components.md").read_text()
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
SETTINGS = """
[llm]
model = "openai/scripted"
api_base = "{model}"
[profiles]
scope = "needed"
[simulation]
world = "{world}"
steps = 8
warmup_steps = 2
viewers = 60
seeds = 1
[execution]
workers = 1

[scenarios.trained]
creator = "history"
ranker = "my_model:Trained"
ranker_options = {{ weights = "model.npz", boosts = {{ side_table = "boosts.csv" }} }}
[scenarios.served]
creator = "history"
ranker = "my_service:Service"
ranker_options.url = "{service}"
[scenarios.writers]
creator = "my_writers:Writer"
creator_llm = true
ranker = "pop"
compare_with = false
"""
PLANTED = """
[scenarios.{name}]
creator = "history"
viewer = "planted:Viewers"
viewer_options.needs_the_rest = {needs}
steps = 45
warmup_steps = 10
seeds = 6
slate_size = 1
"""
STARVING = {
    "paper": "median_rate = 0.8\nviewer_activity = 1.0\nleave_below = 0.1\n",
    "fitted": "viewer_activity = 0.5\nreward_response = 5.0\nresponse_fade = 1e6\nfeed_share = 1.0\n",
}


class Scorer(BaseHTTPRequestHandler):
    """Puts one channel first."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked = asked
        row = [int(item["channel"] == self.server.favourite) for item in asked["items"]]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"scores": [row] * len(asked["viewers"])}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scorer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(
    scope="module", params=[pytest.param(w, marks=pytest.mark.slow) for w in ("paper", "fitted")]
)
def team(request, published, _session_server, service, tmp_path_factory):
    folder = Folder(shutil.copytree(published.path, tmp_path_factory.mktemp("team") / "data"))
    for example in EXAMPLES:
        if example.startswith("# "):
            (folder.path / example.split()[1]).write_text(example)
    shutil.copy(Path(__file__).with_name("planted.py"), folder.path)
    busiest = "select creator_id from small_youtube.creators order by items_per_day desc, 1"
    folder.channels = [channel for (channel,) in folder.rows(busiest)]
    users = [user for (user,) in folder.rows("select user_id from small_youtube.users")]
    vectors = {"viewer_vectors": np.ones((len(users), 1)), "creator_vectors": [[5.0]]}
    np.savez(
        folder.path / "model.npz", viewer_ids=users, creator_ids=folder.channels[:1], **vectors
    )
    (folder.path / "boosts.csv").write_text(f"Channel ID;Boost\n{folder.channels[1]};2,5\n")
    service.favourite = folder.channels[2]
    url = f"http://127.0.0.1:{service.server_port}/score"
    text = SETTINGS.format(model=_session_server.url, world=request.param, service=url)
    for name, needs in {"opposite": "true", "agree": "false"}.items():
        shared = PLANTED.replace("{needs}", needs) + STARVING[request.param]
        text += shared.format(name=f"before_{name}") + "ranker = 'random'\ncompare_with = false\n"
        text += shared.format(name=name) + "ranker = 'planted:Favourites'\nrollout = 0.2\n"
        text += f"compare_with = 'before_{name}'\n"
    folder.configure(text).run()
    return folder


def is_put_first(folder, scenario, *channels):
    """Whether these are shown after the warm-up, always in this order and before others."""
    slates = folder.rows(f"""
        select list(coalesce(list_position({list(channels)}, creator_id), 9) order by position)
        from sim.impressions i join sim.items using (run_id, item_id) join sim.runs using (run_id)
        where is_current and scenario = '{scenario}' and i.step > 2 group by i.step, viewer_id
    """)
    places = {place for (slate,) in slates for place in slate}
    return len(places) > len(channels) and all(slate == sorted(slate) for (slate,) in slates)


def current_runs(folder):
    return dict(
        folder.rows("select scenario, min(run_id) from sim.runs where is_current group by 1")
    )


def test_a_trained_model_a_side_table_and_a_service_decide_what_is_shown(team, service):
    assert is_put_first(team, "trained", *team.channels[:2])
    assert is_put_first(team, "served", team.channels[2])
    titles = dict(team.rows("select video_id, title from clean.videos"))
    assert all(item["title"] == titles[item["id"]] for item in service.asked["items"])
    assert {"trained", "served"} <= {
        name for (name,) in team.rows("select scenario from eval.offline")
    }


def test_a_creator_class_asks_the_model_through_the_log(team):
    made = team.rows("""
        select title from sim.decisions join sim.items using (run_id, item_id)
        where decided_by = 'my_writers:Writer'
    """)
    replies = team.rows(
        "select reply from ops.llm_calls where purpose = 'plug_in' and not cache_hit"
    )
    assert len(replies) == 2 * len(made) > 0
    assert {title for (title,) in made} <= {json.loads(text).get("title") for (text,) in replies}


def test_the_planted_tests_agree_with_their_launch_or_have_the_opposite_sign(team):
    found = team.rows("""
        select scenario, days, seeds, ab_difference > 0.1, launch_difference > 0, agreement
        from eval.ab_test where metric = 'user_welfare' order by scenario
    """)
    assert found == [
        ("agree", 14, 6, True, True, "agree"),
        ("opposite", 14, 6, True, False, "opposite"),
    ]
    assert team.rows("""
        select max(abs(launch_difference - change)) < 1e-9
        from eval.ab_test join eval.changes using (scenario, metric) where period = 'end'
    """) == [(True,)]
    assert team.rows("select distinct arm, viewers from sim.ab_arms order by 1") == [
        ("control", 48),
        ("treatment", 12),
    ]
    assert not team.rows("from sim.runs where scenario like '%test%'")
    assert "have opposite signs for watches" in team.report


@pytest.mark.slow
def test_the_reports_section_reads_well(team):
    assert_reads_well(team, {"what-an-a-b-test-would-have-said": "It would mislead"})


def test_a_notebook_gets_the_pipelines_verdicts_and_runs(team):
    results = compare(team.path)
    for name in ("decision", "comparison", "ab_test"):
        ours = results.table(name)
        theirs = pd.DataFrame(team.rows(f"from eval.{name}"), columns=ours.columns)
        assert ours.astype(object).fillna(0).equals(theirs.astype(object).fillna(0))
    assert "opposite against before_opposite: " in repr(results)
    run = simulate(team.path, scenario="agree", seed=2)
    assert run.table("steps")["watches"].sum() == team.value(
        "select sum(watches) from sim.steps join sim.runs using (run_id) "
        "where scenario = 'agree' and seed = 2"
    )
    with pytest.raises(InputError, match="did you mean 'agree'"):
        simulate(team.path, scenario="agre")


@pytest.mark.slow
def test_a_changed_file_and_a_forced_service_are_run_again_and_nothing_else(
    team, service, tmp_path
):
    folder = Folder(shutil.copytree(team.path, tmp_path / "moved"))
    (folder.path / "boosts.csv").write_text(f"channel_id,boost\n{team.channels[2]},9\n")
    service.favourite = team.channels[0]
    folder.run("--force", "served")
    before, after = current_runs(team), current_runs(folder)
    # The fitted world is tuned under the first scenario, so there a change to that one moves all.
    expected = set(before) if folder.rows("from models.world") else {"trained", "served"}
    assert {name for name in before if before[name] != after[name]} == expected
    assert is_put_first(folder, "trained", team.channels[2], team.channels[0])
    assert is_put_first(folder, "served", team.channels[0])


@pytest.mark.slow
def test_the_manuals_notebook_example_runs_and_publishes_nothing(copy, monkeypatch):
    (copy.path.parent / "data").symlink_to(copy.path)
    monkeypatch.chdir(copy.path.parent)
    published, runs = copy.warehouse.read_bytes(), set(copy.path.glob("work/real/runs/*/"))
    exec(next(example for example in EXAMPLES if "compare(" in example), names := {})
    assert names["results"].decision.set_index("scenario")["seeds"].to_dict() == {
        "mf": 2,
        "newest": 2,
    }
    assert names["run"].metrics["user_welfare"] > 0
    assert (copy.warehouse.read_bytes(), set(copy.path.glob("work/real/runs/*/"))) == (
        published,
        runs,
    )
