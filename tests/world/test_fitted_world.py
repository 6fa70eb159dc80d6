from dataclasses import replace

import numpy as np
import pytest

from pipeline.simulation.components import COMPONENTS
from pipeline.simulation.creators.protocol import Creation
from pipeline.simulation.engine.phases import build_simulation
from pipeline.simulation.runs.checkpoints import load_checkpoint, save_checkpoint
from pipeline.world.clicks.appeal import Appeal
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.settings import RESPONSES, ends
from tests.agents.minds import Script, act, setup_for
from tests.simulation.planted import (
    GOOD_WORD,
    facts,
    scenario,
    simulation,
    small,
    totals,
)

STRONG = dict.fromkeys(RESPONSES, 1.0) | {"follow_probability": 0.5}


def world(rules=(), seed=0):
    return FittedWorld.of(*small(), scenario(rules).simulation, seed)


def uploads(steps):
    return [[made.item_id for made in step.decisions] for step in steps]


def shown(steps):
    return [(s.impressions.items.tolist(), s.impressions.actions.tolist()) for s in steps]


def test_all_scenarios_share_a_burn_in_under_todays_ranker_and_reranker():
    rules = {"steps": 5, "warmup_steps": 3}
    today = scenario(rules, reranker="mmr")
    own = shown(simulation(small(), scenario(rules, ranker="pop"), today=today))
    alone, plain = shown(simulation(small(), today)), shown(simulation(small(), scenario(rules)))
    assert own[:3] == alone[:3] != plain[:3]
    assert own[3] != alone[3]
    assert shown(simulation(small(), today, today=today)) == alone


def test_a_candidate_learns_through_the_burn_in_without_serving():
    calls = []

    class Pupil:
        observes = True

        def __init__(self, platform):
            calls.append("built")

        def fit(self, feedback, catalog, rng):
            pass

        def observe(self, feedback, catalog):
            calls.append(catalog.step)

        def score(self, viewers, items, catalog, rng):
            calls.append("served")
            return np.zeros((len(viewers), len(items)))

    own = scenario({"steps": 4}, ranker="mine:Pupil")
    list(simulation(small(), own, today=scenario(), classes={"mine:Pupil": Pupil}))
    assert calls == ["built", 1, 2, 3, "served", 4]


def test_plug_ins_see_todays_followers():
    seen = {}

    class Creator:
        def create(self, views):
            seen.update({(view.creator_id, view.step): view.subscribers for view in views})
            return [Creation(view.items[-1].genre) for view in views]

    own = scenario({"follow_probability": 1, "steps": 20}, creator="mine:Creator")
    steps = list(simulation(small(), own, classes={"mine:Creator": Creator}))
    ids = world({"steps": 20}).creator_ids
    makers = {upload.item: ids[upload.creator] for step in steps for upload in step.uploads}
    (creator, step), followers = max(seen.items(), key=lambda pair: pair[1])
    watchers = {
        viewer
        for past in (each.impressions for each in steps[: step - 1])
        for viewer, item, action in zip(past.viewers, past.items, past.actions, strict=True)
        if action == 0 and makers[item] == creator
    }
    assert followers == len(watchers) > 10


def test_a_seed_draws_the_cohort_the_parameters_and_the_responses():
    rules = {"creators": 40, "viewers": 50, "reward_response": {"low": 0.1, "high": 0.2}}
    first, again, other = (world(rules, seed) for seed in (0, 0, 1))
    assert (first.draws, first.creator_ids) == (again.draws, again.creator_ids)
    assert set(first.real_creators) != set(other.real_creators)
    assert set(first.viewers) != set(other.viewers)
    same = [
        name for name, value in vars(first.draws).items() if value == getattr(other.draws, name)
    ]
    assert same == ["unlogged_penalty"]  # there is no log
    assert all(0.1 <= one.draws.reward_response <= 0.2 for one in (first, other))
    assert world({"reward_response": 0.7}).draws.reward_response == 0.7


def test_everyone_is_simulated_and_newcomers_join_under_new_ids():
    drawn, real_ids = world(), small()[0].sample.creator_ids
    steps = list(simulation(small(), scenario({"entry_response": 0})))
    assert drawn.creator_ids[: len(real_ids)] == list(real_ids)
    firsts = {}
    for step in steps:
        firsts = {drawn.creator_ids[made.creator]: step.number for made in step.decisions} | firsts
    joins = drawn.reluctances < 1
    newcomers = np.array(drawn.creator_ids[len(real_ids) :])[joins].tolist()
    assert len(newcomers) > 5 and not set(newcomers) & set(real_ids)
    assert [firsts[id_] for id_ in newcomers] == drawn.joining_steps[joins].tolist()
    assert sum(len(step.cohort_rows) for step in steps) == drawn.creator_count
    assert sum(step.census.new_creators for step in steps) == len(newcomers)
    returned = [
        id_ for id_ in firsts if id_ in real_ids and drawn.data.last_days[real_ids.index(id_)] < -30
    ]
    assert returned


def test_nobody_is_shown_an_item_twice_and_old_items_are_still_watched():
    steps = list(simulation(small(), scenario(ranker="random")))
    pairs = [
        pair for s in steps for pair in zip(s.impressions.viewers, s.impressions.items, strict=True)
    ]
    assert len(pairs) == len(set(pairs))
    assert facts(steps)["reward_after_day_10"] > 0.1


def test_a_creator_is_told_all_the_feedback_on_its_own_items():
    class Listener:
        told = {}  # noqa: RUF012

        def create(self, views):
            for view in views:
                self.told |= {item.item_id: (view.step, item) for item in view.items}
            return [Creation(view.items[-1].genre) for view in views]

    own = scenario(creator="mine:Listener")
    steps = list(simulation(small(), own, classes={"mine:Listener": Listener}))
    uploaded = [(step.number, upload) for step in steps for upload in step.uploads]
    checked = 0
    for made_at, upload in uploaded:
        step, item = Listener.told.get(upload.content.item_id, (0, None))
        if step > made_at and not item.is_real:
            earlier = [s.impressions for s in steps[: step - 1]]
            assert sum(item.exposures) == sum((s.items == upload.item).sum() for s in earlier)
            assert len(item.watches) == min(step - made_at, 11)
            checked += sum(item.exposures) > 0
    assert checked > 50


@pytest.mark.parametrize("stop", [2, 8])
def test_a_restored_run_goes_on_as_the_unbroken_one(tmp_path, stop):
    rules = STRONG | {"steps": 16}
    today = scenario(rules, ranker="pop")
    whole, first, second = (
        simulation(small(), scenario(rules, creator="bandit"), today=today) for _ in range(3)
    )
    whole = list(whole)
    for step in first:
        if step.number == stop:
            break
    save_checkpoint(tmp_path / "state.npz", first.save())
    second.restore(load_checkpoint(tmp_path / "state.npz"))
    rest = list(second)
    assert (uploads(rest), shown(rest)) == (uploads(whole[stop:]), shown(whole[stop:]))
    assert (rest[-1].entries, rest[-1].census) == (whole[-1].entries, whole[-1].census)


def test_a_good_title_adds_appeal_and_a_copy_of_it_does_not():
    drawn = world()
    catalog = drawn.real_catalog()
    fresh, real = f"{GOOD_WORD} word1", next(t for t in catalog.titles if GOOD_WORD in t)

    def gains(*titles):
        def appeal(titles):
            made = replace(catalog, step=1).extended(*np.zeros((3, len(titles)), int), titles)
            return Appeal(drawn).of(made)[len(catalog) :]

        return (appeal(titles) - appeal(["[Music item, step 1]"] * len(titles))).tolist()

    first, repeated, copied = gains(fresh, f"Word1, {GOOD_WORD.upper()}!", real)
    assert first > 0.3 * drawn.draws.appeal_share
    assert repeated == copied == 0


def test_the_oracle_is_the_ceiling_and_a_cold_start_helps():
    def watches(**keys):
        return totals(simulation(small(), scenario(**keys)), after=10)["watches"]

    paper = watches(ranker_options={"cold_start": False})
    assert watches(ranker="oracle") > watches() > max(paper, watches(ranker="random"))


@pytest.mark.parametrize(
    ("role", "name"),
    [
        (role, name)
        for role, named in COMPONENTS.items()
        for name, entry in named.items()
        if not entry.needs_torch and name != "logged"  # that needs a log, as in tests/past_tests
    ],
)
def test_every_component_works_in_this_world(role, name):
    from tests.simulation.pins import _distilled, _Embedder

    drawn = world({"steps": 5, "warmup_steps": 1, "viewers": 30})
    options = {"agents": 3} if name == "recagent" else {}
    setup = replace(setup_for(drawn, Script(), distilled=_distilled()), embedding_model=_Embedder())
    steps = list(build_simulation([act(drawn, **{role: (name, options)})], setup, {}))
    assert min(totals(steps).values()) > 0


def test_eight_seeds_cover_each_range_evenly_and_nearly_independently():
    drawn = np.array([[getattr(world(seed=n).draws, name) for name in RESPONSES] for n in range(8)])
    low, high = np.transpose([ends(getattr(scenario().simulation, name)) for name in RESPONSES])
    assert (np.arange(8) == np.sort(((drawn - low) / (high - low) * 8).astype(int), axis=0).T).all()
    assert np.abs(np.corrcoef(drawn.T) - np.eye(5)).max() < 0.4
