from dataclasses import replace

import pytest

from pipeline.agents.creators.lent_model import Llm
from pipeline.agents.language import NoAnswer
from pipeline.errors import RunError
from pipeline.llm.budget import LimitReachedError
from pipeline.plugins import Creation
from pipeline.simulation.components import assemble
from pipeline.simulation.setup import Setup
from tests.agents.minds import Script, act
from tests.simulation.worlds import column, run, world

WORLD = world(steps=7, warmup_steps=1)
SETUP = Setup(WORLD, 0, creator_records={"c0": (1200.0, 30.0), "c1": (None, 5.0)})


def simulate(role, component, **options):
    chosen = act(WORLD, **{role: ("mine", options)}).chosen
    return run(WORLD, assemble(chosen, SETUP, {"mine": component}))


@pytest.mark.parametrize("asks", [True, False])
def test_a_ranker_gets_ids_ages_records_and_full_feedback_and_observes_only_on_request(asks):
    seen = {"observed": []}

    class Spy:
        observes = asks

        def __init__(self, platform):
            seen["platform"] = platform

        def fit(self, feedback, catalog, rng):
            seen["feedback"] = feedback

        def observe(self, feedback, catalog):
            seen["observed"] += feedback.items.tolist()

        def score(self, viewers, items, catalog, rng):
            seen["catalog"] = catalog
            return rng.random((len(viewers), len(items)))

    steps = simulate("ranker", Spy)
    platform, catalog, feedback = seen["platform"], seen["catalog"], seen["feedback"]
    assert (platform.creator_ids[3], platform.viewer_ids[4]) == ("c3", "u4")
    assert str([*platform.subscribers[:2].tolist(), *platform.tenure_days[:3].tolist()]) == (
        "[1200.0, nan, 30.0, 5.0, nan]"
    )
    for upload in (upload for step in steps for upload in step.uploads):
        item, own = upload.item, upload.content
        told = catalog.item_ids[item], catalog.titles[item], catalog.ages[item]
        assert told == (own.item_id, own.title, 7 - own.step)
    assert feedback.positions.tolist() == column(steps[:5], "positions").tolist()
    assert feedback.watch_seconds.tolist() == (240.0 * feedback.watched).tolist()
    assert seen["observed"] == (column(steps, "items").tolist() if asks else [])


def test_a_creator_gets_its_own_subscribers_and_todays_tenure():
    told = set()

    class Spy:
        def create(self, views):
            told.update(
                (v.subscribers, v.tenure_days - v.step) for v in views if v.creator_id == "c0"
            )
            return [Creation(view.genres[0]) for view in views]

    busy = replace(WORLD, rates=WORLD.rates * 0 + 1)
    run(busy, assemble(act(busy, creator="mine").chosen, SETUP, {"mine": Spy}))
    assert told == {(1200, 29)}


class Careless:
    def __init__(self, llm, prompts=None):
        self.llm, self.prompts = llm, prompts

    def create(self, views):
        try:
            picks = self.llm.choose(views, self.prompts or ["Next?"] * len(views), views[0].genres)
        except LimitReachedError:
            picks = [None] * len(views)
        return [Creation(pick or "Sports") for pick in picks]


def test_a_lent_model_answers_for_each_creator_by_name_or_not_at_all():
    model = Script(plug_in=lambda asked: NoAnswer("bad") if asked.subject == "c5" else "Music")
    made = [d for step in simulate("creator", Careless, llm=Llm(model)) for d in step.decisions]
    assert [asked.subject for asked in model.asked] == [f"c{one.creator}" for one in made]
    assert {(one.creator == 5, one.creation.genre) for one in made} == {
        (True, "Sports"),
        (False, "Music"),
    }


def test_a_spent_budget_stops_everything_and_a_wrong_call_only_its_run():
    def spent(_):
        raise LimitReachedError("Stopped at the limit")

    with pytest.raises(LimitReachedError):
        simulate("creator", Careless, llm=Llm(Script(plug_in=spent)))
    with pytest.raises(RunError, match="one prompt for each view"):
        simulate("creator", Careless, llm=Llm(Script()), prompts="Next?")
