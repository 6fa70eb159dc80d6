from dataclasses import replace

import numpy as np
import pytest

from pipeline.simulation.components import COMPONENTS
from pipeline.simulation.creators.protocol import Creation
from pipeline.simulation.engine.phases import Phase, build_simulation
from pipeline.simulation.runs.checkpoints import load_checkpoint, save_checkpoint
from pipeline.simulation.setup import Setup
from pipeline.world.fitted.appeal import Appeal
from pipeline.world.fitted.status_quo import StatusQuo
from pipeline.world.fitted.world import FittedWorld
from tests.agents.minds import Script, act, setup_for
from tests.simulation.planted import (
    GOOD_WORD,
    facts,
    scenario,
    simulation,
    small,
    status_quo,
    totals,
)

STRONG = {"reward_response": 1.5, "viewer_response": 0, "response_fade": 1000, "steps": 70}
NONE = {"reward_response": 0, "viewer_response": 0}


class Starver:
    """Shows the first tenth of the creators whenever it can, and their oldest items first."""

    carries = ()

    def __init__(self, platform):
        self.favoured = platform.history.creator_count // 10

    def fit(self, feedback, catalog, rng):
        pass

    def score(self, viewers, items, catalog, rng):
        scores = 1000.0 * (catalog.creators[items] < self.favoured) + catalog.ages[items]
        return np.tile(scores, (len(viewers), 1))


CLASSES = {"mine:Starver": Starver}


def world(rules=(), seed=0):
    return FittedWorld.of(*small(), scenario(rules).simulation, seed)


def uploads(steps):
    return [[made.item_id for made in step.decisions] for step in steps]


def shown(steps):
    return [(s.impressions.items.tolist(), s.impressions.actions.tolist()) for s in steps]


def against_mf(rules, seed=0, **keys):
    today = status_quo(scenario(rules))
    return list(simulation(small(), scenario(rules, **keys), seed, today, CLASSES))


def test_with_no_response_the_ranker_has_no_effect_on_uploads_or_visits():
    today, starved = (
        list(simulation(small(), scenario(NONE))),
        against_mf(NONE, ranker="mine:Starver"),
    )
    assert uploads(today) == uploads(starved)
    assert totals(today)["visits"] == totals(starved)["visits"]
    assert totals(starved)["watches"] < totals(today)["watches"]


def test_a_ranker_that_starves_creators_lowers_uploads_and_then_watches():
    class Narrow(Starver):
        def score(self, viewers, items, catalog, rng):
            scores = 5.0 * (catalog.creators[items] < self.favoured) - catalog.ages[items]
            return np.tile(scores, (len(viewers), 1))

    def late(rules):
        today, own = status_quo(scenario(rules)), scenario(rules, ranker="mine:Narrow")
        runs = [simulation(small(), own, seed, today, {"mine:Narrow": Narrow}) for seed in (0, 1)]
        found = [totals(run, after=35) for run in runs]
        return {key: sum(one[key] for one in found) for key in found[0]}

    inert, responsive = late(STRONG | NONE), late(STRONG)
    assert responsive["uploads"] < 0.9 * inert["uploads"]
    assert responsive["watches"] < inert["watches"]


def test_viewers_who_are_served_badly_come_less_often():
    visits = [
        totals(against_mf(NONE | {"viewer_response": response}, ranker="mine:Starver"))["visits"]
        for response in (0, 0.5)
    ]
    assert visits[1] < 0.9 * visits[0]


def test_a_copy_of_the_baseline_follows_the_forecast_whatever_the_response():
    rules = STRONG | {"viewer_response": 1.0, "steps": 25}
    copy, today = against_mf(rules), list(simulation(small(), scenario(rules | NONE)))
    assert (uploads(copy), shown(copy)) == (uploads(today), shown(today))


def test_a_candidate_warms_up_under_the_baseline():
    rules = {"steps": 5, "warmup_steps": 3}
    today, own = shown(simulation(small(), scenario(rules))), shown(against_mf(rules, ranker="pop"))
    assert own[:3] == today[:3]
    assert own[3] != today[3]


def test_a_seed_draws_the_cohort_the_parameters_and_the_responses():
    rules = {"creators": 40, "viewers": 50, "reward_response": {"low": 0.1, "high": 0.2}}
    first, again, other = (world(rules, seed) for seed in (0, 0, 1))
    assert (first.draws, first.creator_ids) == (again.draws, again.creator_ids)
    assert set(first.real_creators) != set(other.real_creators)
    assert set(first.viewers) != set(other.viewers)
    assert all(
        a != b for a, b in zip(*(vars(w.draws).values() for w in (first, other)), strict=True)
    )
    assert all(0.1 <= one.draws.reward_response <= 0.2 for one in (first, other))
    assert world({"reward_response": 0.7}).draws.reward_response == 0.7


def test_everyone_is_simulated_and_newcomers_join_under_new_ids():
    drawn, real_ids = world(), small()[0].sample.creator_ids
    steps = list(simulation(small(), scenario()))
    assert drawn.creator_ids[: len(real_ids)] == list(real_ids)
    firsts = {}
    for step in steps:
        firsts = {drawn.creator_ids[made.creator]: step.number for made in step.decisions} | firsts
    newcomers = drawn.creator_ids[len(real_ids) :]
    assert len(newcomers) > 5 and not set(newcomers) & set(real_ids)
    assert [firsts[id_] for id_ in newcomers] == drawn.joining_steps.tolist()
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


def test_a_restored_run_goes_on_as_the_unbroken_one(tmp_path):
    rules = STRONG | {"steps": 16, "viewer_response": 1.0}
    today = status_quo(scenario(rules, ranker="pop"))
    whole, first, second = (
        simulation(small(), scenario(rules, creator="bandit"), today=today) for _ in range(3)
    )
    whole = list(whole)
    for step in first:
        if step.number == 8:
            break
    save_checkpoint(tmp_path / "state.npz", first.save())
    second.restore(load_checkpoint(tmp_path / "state.npz"))
    rest = list(second)
    assert (uploads(rest), shown(rest)) == (uploads(whole[8:]), shown(whole[8:]))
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
    assert first > 0.3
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
        if not entry.needs_torch
    ],
)
def test_every_component_works_in_this_world(role, name):
    from tests.simulation.pins import _distilled, _Embedder

    drawn = world({"steps": 5, "warmup_steps": 1, "viewers": 30})
    options = {"agents": 3} if name == "recagent" else {}
    setup = replace(setup_for(drawn, Script(), distilled=_distilled()), embedding_model=_Embedder())
    steps = list(build_simulation([act(drawn, **{role: (name, options)})], setup, {}))
    assert min(totals(steps).values()) > 0


def test_a_pilot_is_made_once_for_the_runs_that_share_it():
    own, rules = scenario({"steps": 5}, ranker="pop"), scenario({"steps": 5}).simulation
    today = StatusQuo(scenario().components, rules)
    setup = Setup(world({"steps": 5}), 0)
    list(build_simulation([Phase(1, own.components, {})], setup, {}, status_quo=today))
    kept = list(today.levels)
    list(build_simulation([Phase(1, own.components, {})], setup, {}, status_quo=today))
    assert len(kept) == 5 and all(a is b for a, b in zip(kept, today.levels, strict=True))
