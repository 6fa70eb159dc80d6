"""An LLM creator's pace: its effect on uploads, and the response that is distilled from it."""

from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pytest
from pydantic import ValidationError

from pipeline.agents.creators.pace import PACE_DAYS, PACES
from pipeline.agents.creators.pace_response import PacedDecision, fit_pace_response
from pipeline.settings.scenario import Scenario
from pipeline.simulation.creators.choice import fit_genre_choice, real_observations
from pipeline.simulation.engine.phases import build_simulation
from pipeline.world.fitted.data import RealPlatform, Videos
from pipeline.world.fitted.measures import measure
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.settings import FittedRules
from tests.agents.minds import act, outline, rows, setup_for
from tests.agents.test_creagent import WRITTEN, ScriptedModel, create, view
from tests.simulation import worlds

PACED = ("creagent", {"pace": True})


class Paced(ScriptedModel):
    def __init__(self, pace="same", fails=()):
        super().__init__(0, fails)
        self.pace = pace

    def fill(self, forms):
        return self._answer(forms, lambda _: WRITTEN | {"reason": "Because I like it."})

    def _probabilities(self, choice):
        if choice.purpose == "pace":
            return tuple(float(name == self.pace) for name in PACES)
        return super()._probabilities(choice)


@cache
def world(steps=20, reward_response=0.0):
    """Each creator has long uploaded on one day in five."""
    sample = worlds.sample()
    sample = replace(sample, items_per_day=np.full(worlds.CREATORS, 0.2))
    items = np.arange(len(sample.items))
    days = 5 * (items % worlds.ITEMS_EACH + 1 - worlds.ITEMS_EACH)
    videos = Videos(sample.item_creators, days, np.full(len(items), np.nan))
    data = RealPlatform(sample, videos, items, False, "", np.zeros((0, 0)))
    rules = FittedRules(
        world="fitted",
        steps=steps,
        warmup_steps=1,
        viewers=30,
        reward_response=reward_response,
        entry_response=0,
    )
    fit = measure(data, [""] * len(items), rules.max_item_age)
    return FittedWorld.of(data, fit, rules)


def simulation(world, model=None, creator=PACED, **more):
    today = {"ranker": ("pop", {})}
    setup = setup_for(world, model, **more)
    return build_simulation([act(world, creator=creator)], setup, {}, today=today)


def uploads(steps):
    return [(made.creator, step.number) for step in steps for made in step.decisions]


def test_uploads_follow_the_pace():
    made = {pace: uploads(simulation(world(), Paced(pace))) for pace in PACES}
    assert len(made["more"]) > len(made["same"]) > len(made["less"]) > len(made["break"])
    assert made["same"] == uploads(simulation(world(), creator="history"))


def test_a_break_lasts_a_month_and_survives_a_checkpoint():
    longer = world(steps=PACE_DAYS + 15)
    steps = list(simulation(longer, Paced("break")))
    made = np.array(sorted(set(uploads(steps))))
    gaps = np.diff(made[:, 1])[np.diff(made[:, 0]) == 0]
    assert gaps.min() == PACE_DAYS + 1

    stopped, resumed = (simulation(longer, Paced("break")) for _ in range(2))
    next(step for step in stopped if step.number == 10)
    resumed.restore(stopped.save())
    assert outline(list(resumed)) == outline(steps[10:])


def test_its_pace_takes_the_place_of_the_assumed_response():
    keen, plain = world(reward_response=3.0), uploads(simulation(world(), creator="history"))
    assert uploads(simulation(keen, creator="history")) != plain
    assert uploads(simulation(keen, Paced("same"))) == plain


def test_a_copy_uses_the_distilled_response_and_records_it():
    def run(**more):
        saved = asdict(fit_genre_choice(real_observations(worlds.sample()))) | more
        steps = list(simulation(world(), creator="distilled", distilled={"creator": saved}))
        drawn = {row["parameter"]: row["value"] for row in rows(steps, "world_draws")}
        return drawn["reward_response"], uploads(steps)

    assumed, unmoved = run()
    distilled, moved = run(pace={"slope": 1.0, "error": 0.01, "creators": 20})
    assert assumed == 0 and distilled == pytest.approx(1, abs=0.05) and distilled != 1
    assert moved != unmoved


def test_a_decision_has_its_pace_and_reason_and_no_rule_stands_in():
    [made] = create(Paced("less"), [view()], pace=True)
    assert (made.pace, made.expected_pace, made.pace_reason) == ("less", 0.5, "Because I like it.")
    [silent] = create(Paced(fails=["pace"]), [view()], pace=True)
    assert (silent.pace, silent.pace_reason, silent.fallback_reason) == (None, None, "pace")
    [terse] = create(Paced("more", fails=["pace_reason"]), [view()], pace=True)
    assert (terse.pace, terse.pace_reason, terse.fallback_reason) == ("more", None, "pace_reason")
    [again] = create(Paced("more"), [view(step=1)], pace=True)  # its last item is of that step
    assert (again.pace, again.fallback_reason) == (None, None)


def test_creators_with_no_profile_are_played_as_newcomers():
    model, unknown = Paced(), replace(act(world(), creator=PACED), profiles={})
    next(iter(build_simulation([unknown], setup_for(world(), model), {})))
    assert all("starting out" in request.prompt for batch in model.batches for request in batch)


def test_only_the_fitted_world_has_paces():
    assert Scenario(creator="creagent").creator_options["pace"]
    paper = {"creator": "creagent", "simulation": {"world": "paper"}}
    assert not Scenario(**paper).creator_options["pace"]
    with pytest.raises(ValidationError, match="needs world"):
        Scenario(**paper, creator_options={"pace": True})


def test_the_interval_covers_a_planted_response():
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        rewards = np.exp(rng.uniform(-1.3, 1.3, (30, 5)))
        more = rng.uniform(0.2, 0.6, (30, 1)) * rewards**0.25  # otherwise a break
        paces = 2.0 * (rng.random(more.shape) < more)
        decisions = [PacedDecision(str(at[0]), rewards[at], paces[at]) for at in np.ndindex(30, 5)]
        low, high = fit_pace_response(decisions).interval
        covered.append(low < 0.25 < high)
    assert 0.91 < np.mean(covered) < 0.99


@pytest.mark.parametrize(
    "decisions",
    [
        [],
        [PacedDecision("one", n, 1) for n in range(20)],
        [PacedDecision(str(n), 1, n % 3) for n in range(20)],
        [PacedDecision(str(n), n % 2, n % 2) for n in range(20)],
    ],
    ids=["none", "one creator", "one reward", "only breaks after a low one"],
)
def test_no_response_is_fitted_where_none_can_show(decisions):
    assert fit_pace_response(decisions) is None
