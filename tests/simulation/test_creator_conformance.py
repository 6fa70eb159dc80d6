"""What every creator policy must do."""

from dataclasses import replace
from functools import cache
from zlib import crc32

import numpy as np
import pytest

from pipeline.agents.creators.creagent import CreAgent
from pipeline.simulation.components import COMPONENTS
from pipeline.simulation.creators.bandit import BanditCreator
from pipeline.simulation.creators.baselines import HistoryCreator, RandomCreator
from pipeline.simulation.creators.choice import (
    ChoiceCreator,
    Observation,
    fit_genre_choice,
    real_observations,
)
from pipeline.simulation.creators.gradient import CfdCreator, LbrCreator
from pipeline.simulation.creators.protocol import LLM, Briefing
from pipeline.simulation.creators.simuline import SimuLineCreator
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.information import AudienceSignal, NoSignal
from pipeline.simulation.platform.paper import PaperCreatorSide
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action
from tests.simulation.creator_views import PROFILE, made, real, view
from tests.simulation.worlds import GENRES, agents, run, sample, world

SAMPLE = sample()


class SensitiveModel:
    """Any change to a prompt changes its answer."""

    def choose(self, choices):
        return [tuple(self._luck(c).dirichlet(np.ones(len(c.options)))) for c in choices]

    def fill(self, forms):
        return [{b.name: f"Text {self._luck(f).random()}" for b in f.blanks} for f in forms]

    def _luck(self, request):
        return np.random.default_rng(crc32((request.system + request.prompt).encode()))


@cache
def choice_model(name):
    if name == "calibrated":
        return fit_genre_choice(real_observations(SAMPLE))
    hit, flop = ((made("Music", 5), made("Music", watches)) for watches in (9, 1))
    logged = [Observation("c", GENRES, hit, "Music"), Observation("c", GENRES, flop, "Sports")]
    return fit_genre_choice(logged * 10)


POLICIES = {
    "random": RandomCreator,
    "history": HistoryCreator,
    "cfd": lambda: CfdCreator(CfdCreator.Options()),
    "cfd paper": lambda: CfdCreator(CfdCreator.Options(paper_form=True)),
    "lbr": lambda: LbrCreator(LbrCreator.Options()),
    "lbr paper": lambda: LbrCreator(LbrCreator.Options(paper_form=True)),
    "simuline": lambda: SimuLineCreator(SimuLineCreator.Options(), SAMPLE),
    "bandit": lambda: BanditCreator(BanditCreator.Options()),
    "calibrated": lambda: ChoiceCreator(choice_model("calibrated"), "calibrated"),
    "distilled": lambda: ChoiceCreator(choice_model("distilled"), "distilled"),
    "creagent": lambda: CreAgent(CreAgent.Options(), SensitiveModel()),
}
BRIEFED = ("cfd", "lbr", "bandit", "creagent")
every_policy = pytest.mark.parametrize("name", POLICIES)


def views(step=2, **changes):
    """A dozen creators with different histories."""
    return [
        view(
            [real(GENRES[n % 4], "Video"), real(GENRES[n % 3], "", n), made(GENRES[n // 3], 4, 2)],
            seed=[n, step],
            creator=f"c{n}",
            step=step + n,
            **changes,
        )
        for n in range(12)
    ]


def test_every_policy_that_a_scenario_can_name_is_held_to_this_suite():
    assert set(COMPONENTS["creator"]) <= set(POLICIES)


@every_policy
def test_each_view_gets_one_signed_item_of_a_known_genre(name):
    creations = POLICIES[name]().create(views())
    signature = LLM if name == "creagent" else name.split()[0]
    assert len(creations) == len(views())
    for creation in creations:
        assert creation.genre in GENRES
        assert creation.title
        assert (creation.decided_by, creation.written_by) == (signature, signature)
        assert 0 <= (creation.explore_probability or 0) <= 1
    assert POLICIES[name]().create([]) == []


@every_policy
def test_the_same_luck_repeats_and_other_luck_differs(name):
    def creations(seed):
        items = [real("Comedy", "Video"), real("Music", "Video")]
        return POLICIES[name]().create([view(items, [seed, n], f"c{n}") for n in range(40)])

    assert creations(0) == creations(0) != creations(1)


@every_policy
def test_items_come_in_order_whatever_the_company_and_order_of_the_batch(name):
    together, backwards = POLICIES[name](), POLICIES[name]()
    alone = [POLICIES[name]() for _ in views()]
    for step in (2, 3, 4):  # some policies remember
        expected = [policy.create([v])[0] for policy, v in zip(alone, views(step), strict=True)]
        assert together.create(views(step)) == expected
        assert backwards.create(views(step)[::-1]) == expected[::-1]


@every_policy
def test_a_platform_with_one_genre_gets_that_genre(name):
    items = [real("Music", "Video"), made("Music", 3)]
    given = [view(items, seed, f"c{seed}", genres=("Music",)) for seed in range(8)]
    policy = POLICIES[name]()
    if name == "simuline":
        policy = SimuLineCreator(SimuLineCreator.Options(), replace(SAMPLE, items=(items[0],)))
    assert {creation.genre for creation in policy.create(given)} == {"Music"}


@every_policy
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("items", [[real("Music")], [real("Music", "", 0), made("Sports", 0, 0)]])
def test_a_creator_decides_with_no_feedback_or_no_watch_yet(name, items):
    assert POLICIES[name]().create([view(items)])[0].genre in GENRES


@every_policy
def test_a_briefing_reaches_only_the_policies_documented_to_use_it(name):
    def genres(audience):
        policy = POLICIES[name]()
        batches = [policy.create(views(step, audience=audience)) for step in range(2, 12)]
        return [creation.genre for batch in batches for creation in batch]

    assert (genres({"Sports": 1.0}) != genres({})) == (name.split()[0] in BRIEFED)


@every_policy
def test_a_policy_runs_in_the_engine(name):
    setting = world(steps=12, creators=8)
    steps = run(setting, replace(agents(setting), creator=POLICIES[name]()))
    assert len({d.creation.genre for step in steps for d in step.decisions}) > 1


class LeakySignal:
    """Passes everyone's recent watches on."""

    def brief(self, creator_id, facts):
        total = max(sum(facts.watches.values()), 1)
        return Briefing({genre: count / total for genre, count in facts.watches.items()})


def decisions_of_one_creator(name, signal, others_hit):
    """Creator 0's feedback is fixed. Of the others' items, only those in one genre are watched."""
    setting = world(creators=4, median_rate=9.0)
    supply = PaperCreatorSide(setting, dict.fromkeys(setting.creator_ids, PROFILE))
    policy, creations = POLICIES[name](), []
    for step in range(1, 31):
        decisions = supply.create(policy, signal, Streams(0, step))
        creations += [decision.creation for decision in decisions if decision.creator == 0]
        pool, catalog = supply.pool(step), supply.catalog
        is_hit = catalog.genres[pool] == GENRES.index(others_hit)
        watches = np.where(catalog.creators[pool] == 0, 1 + pool % 3, 200 * is_hit)
        items = np.repeat(pool, watches)
        ones = np.ones_like(items)
        supply.learn(Impressions(ones, ones, items, ones * Action.WATCH, "test", {}))
    assert len(creations) == 30
    return creations


@every_policy
@pytest.mark.parametrize("signal", [NoSignal(), AudienceSignal()], ids=["none", "audience"])
def test_a_decision_cannot_depend_on_the_feedback_of_others(name, signal):
    first, second = (decisions_of_one_creator(name, signal, hit) for hit in ("Music", "Sports"))
    assert first == second


@pytest.mark.parametrize("name", BRIEFED)
def test_the_same_comparison_catches_a_signal_that_leaks(name):
    first, second = (
        [creation.genre for creation in decisions_of_one_creator(name, LeakySignal(), hit)]
        for hit in ("Music", "Sports")
    )
    assert first != second
