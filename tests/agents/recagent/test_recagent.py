from collections import Counter

import numpy as np
import pytest

from pipeline.agents.language import NoAnswer
from pipeline.agents.prompts.wording import OURS
from pipeline.agents.recagent.profiles import derive_viewer_profiles
from pipeline.simulation.creators.protocol import Profile
from pipeline.simulation.engine.phases import build_simulation
from pipeline.simulation.runs.checkpoints import load_checkpoint, save_checkpoint
from tests.agents.minds import Script, act, outline, rows, setup_for, simulation
from tests.simulation.worlds import column, sample, world


def small(steps=4, **rules):
    return world(
        **{"steps": steps, "warmup_steps": 0, "viewers": 24, "viewer_activity": 1.0} | rules
    )


def recagents(**options):
    return "recagent", {"agents": 4} | options


def test_a_profile_rests_on_its_own_users_history_and_a_failure_says_so():
    model = Script(viewer_profile=lambda form: NoAnswer("bad") if form.subject == "u1" else None)
    first, second = derive_viewer_profiles(sample(), [0, 1], model)
    assert (first.written_by, second.written_by, second.role) == ("llm", "fallback", None)
    assert second.description(OURS).startswith("Statistics only: comments on Gaming")
    latest = sample().interaction_items[11]
    assert f'"Video {latest}"' in model.asked[0].prompt and "u0" not in model.asked[0].prompt


def test_a_few_agents_page_and_search_in_a_crowd_and_see_nothing_twice():
    steps = list(simulation(small(), viewer=recagents()))
    agents = {int(row["agent_id"][1:]) for row in rows(steps, "agents")}
    viewers, deciders = column(steps, "viewers"), column(steps, "deciders")
    assert len(agents) == 4 and set(viewers[deciders == "llm"]) == agents
    assert len(set(viewers[deciders == "calibrated"])) == 20
    assert column(steps, "positions")[deciders == "llm"].max() == 15
    assert column(steps, "positions")[deciders != "llm"].max() == 5
    assert len(set(zip(viewers, column(steps, "items"), strict=True))) == len(viewers)
    assert {row["page"] for row in rows(steps, "searches")} == {2, 3}


def test_a_search_finds_what_it_names():
    model = Script(
        page=lambda _: {"onward": "search for something"}, search=lambda _: {"query": "(Sports)"}
    )
    steps = list(simulation(small(steps=1), model, viewer=recagents(pages=2)))
    genres = {upload.item: upload.content.genre for upload in steps[0].uploads}
    found = column(steps, "items")[column(steps, "positions") > 5]
    assert len(found) == 20 and {genres[item] for item in found} == {"Sports"}


def test_a_post_reaches_every_contact_and_a_chat_one_who_replies():
    for wish, kinds in (
        ("post to all my friends", {"post": 12}),
        ("chat with a friend", {"chat": 4, "reply": 4}),
    ):
        steps = simulation(
            small(steps=1), Script(talk=lambda _, wish=wish: wish), viewer=recagents()
        )
        assert Counter(row["kind"] for row in rows(steps, "messages")) == kinds


def test_a_chat_with_a_friends_friend_makes_a_tie():
    def new_ties(introductions):
        viewer = recagents(agents=8, contacts=1, pages=1, introductions=introductions)
        steps = simulation(small(), Script(talk=lambda _: "chat with a friend"), viewer=viewer)
        return sum(row["kind"] == "met" for row in rows(steps, "contacts"))

    assert new_ties(False) == 0 < new_ties(True)


def test_an_unanswered_page_falls_to_the_calibrated_model_on_record():
    model = Script(page=lambda form: NoAnswer("bad") if form.step == 2 else None)
    steps = list(simulation(small(steps=2), model, viewer=recagents()))
    assert [set(step.impressions.deciders) - {"calibrated"} for step in steps] == [
        {"llm"},
        {"fallback"},
    ]
    assert [len(step.impressions.fallbacks) for step in steps] == [0, 4]
    assert [row["purpose"] for row in rows(steps, "fallbacks")] == ["page"] * 4


def test_prompts_and_calls_do_not_grow_with_the_run():
    model = Script()
    options = recagents(
        agents=3, sensory=False, forgetting=False, long_term_size=30, reflection_window=20
    )
    steps = list(simulation(small(steps=60, viewers=3, leave_from_step=99), model, viewer=options))
    (early, early_calls), (late, late_calls) = (
        (
            max(len(request.prompt) for request in model.asked if request.step in window),
            sum(steps[step - 1].model_requests for step in window),
        )
        for window in (range(11, 31), range(41, 61))
    )
    assert late < 1.2 * early and late_calls < 1.2 * early_calls
    events = Counter(row["event"] for row in rows(steps, "memories"))
    assert events["formed"] - events["displaced"] == 3 * (30 + 10)


EVERYTHING = {
    "creator": ("creagent", {"memory": True, "planning": True}),
    "viewer": recagents(drift=0.1, influence=0.1, patience=2, contacts=1, reflect_after=20),
    "ranker": "mf",
}


@pytest.mark.parametrize("study", ["conformity", "diffusion", "memory_ablation"])
def test_a_run_resumed_after_a_fork_goes_on_as_if_unbroken(study, tmp_path):
    setting = small(steps=5, creators=6)
    fork = act(setting, 3, **EVERYTHING | {"ranker": "pop", "viewer": recagents(drift=0.5)})
    options = {"premiere_step": 2} if study == "diffusion" else {}
    whole, stopped, resumed = (
        simulation(setting, study=study, study_options=options, forks=[fork], **EVERYTHING)
        for _ in range(3)
    )
    first = [step for step, _ in zip(stopped, range(2), strict=False)]  # zip takes a third too
    save_checkpoint(tmp_path / "state.npz", stopped.save())
    resumed.restore(load_checkpoint(tmp_path / "state.npz"))
    expected = outline(whole)
    assert (outline(first), outline(resumed)) == (expected[:2], expected[3:])


@pytest.mark.parametrize(
    "change",
    [
        {"ranker": "pop"},
        {"reranker": "swap"},
        {"viewer": recagents(drift=0.1, influence=0.1, patience=2, contacts=1, new_contacts=2)},
        {"viewer_profiles": {"u0": "A grumpy one."}},
        {"profiles": {f"c{n}": Profile("A grumpy one.", "") for n in range(6)}},
    ],
)
def test_a_fork_is_its_parent_until_its_step_and_keeps_its_memories(change):
    setting = small(creators=6, median_rate=1.0)
    parent = outline(simulation(setting, **EVERYTHING))
    steps = list(simulation(setting, forks=[act(setting, 3, **EVERYTHING | change)], **EVERYTHING))
    assert outline(steps)[:2] == parent[:2] and outline(steps)[2] != parent[2]
    formed = [
        (r["agent_id"], r["memory_id"]) for r in rows(steps, "memories") if r["event"] == "formed"
    ]
    assert len(formed) == len(set(formed))


def test_a_fork_repeats_its_parents_unanswered_requests_though_the_model_would_now_answer():
    setting, broken = small(steps=2), Script(importance=lambda _: NoAnswer("bad"))
    parent = list(simulation(setting, broken, viewer=recagents()))
    lost = {row["request_id"]: row["reason"] for row in rows(parent, "fallbacks")}
    fork = build_simulation(
        [act(setting, viewer=recagents())], setup_for(setting, Script(), 0, lost), {}
    )
    assert lost and outline(fork) == outline(parent)


def test_a_fork_that_stops_drift_keeps_the_tastes_that_moved():
    setting = small(steps=12, viewers=120)
    moving = ("calibrated", {"drift": 0.5})
    frozen = list(simulation(setting, viewer=moving, forks=[act(setting, 12)]))
    assert outline(frozen) == outline(simulation(setting, viewer=moving))
    assert not np.array_equal(
        column(frozen, "actions"), column(list(simulation(setting)), "actions")
    )
