from dataclasses import replace

import pytest

from pipeline.agents.creators.creagent import CreAgent
from pipeline.agents.creators.experience import Experience, Recorder, advantages
from pipeline.agents.memory.feedback import utility
from tests.agents.test_creagent import ScriptedModel
from tests.simulation import worlds

OPTIONS = CreAgent.Options(exposure_weight=0.25)
WORLD = worlds.world(steps=14, creators=6, max_item_age=2, median_rate=0.5)


def run(policy):
    return worlds.run(WORLD, replace(worlds.agents(WORLD), creator=policy))


def decisions(steps):
    return [decision for step in steps for decision in step.decisions]


def test_it_decides_as_creagent_does_and_writes_nothing():
    model = ScriptedModel(explore=0.3)
    recorder = Recorder(OPTIONS, model)
    steps = run(recorder)
    genres = [decision.creation.genre for decision in decisions(steps)]
    usual = decisions(run(CreAgent(OPTIONS, ScriptedModel(explore=0.3))))
    assert genres == [decision.creation.genre for decision in usual]
    assert "item" not in {request.purpose for batch in model.batches for request in batch}

    experiences = recorder.experiences(steps)
    for experience, decision in zip(experiences, decisions(steps), strict=True):
        assert experience.creator == decision.creator
        for pick in experience.picks:
            if pick.choice.purpose == "genre":
                assert pick.option == decision.creation.genre
            else:
                chance = 0.3 if decision.explored else 0.7
                assert pick.probabilities[pick.index] == pytest.approx(chance)
    assert {len(experience.picks) for experience in experiences} == {1, 2}


def test_utility_is_what_the_creator_learns_over_the_items_whole_life():
    known = {}

    class Watched(Recorder):
        def create(self, views):
            for view in views:
                known.update({i.item_id: i for i in view.items if view.step > (i.step or 0) + 3})
            return super().create(views)

    recorder = Watched(OPTIONS, ScriptedModel())
    steps = run(recorder)
    pairs = [
        (experience.utility, utility(known[decision.item_id], 0.25))
        for experience, decision in zip(recorder.experiences(steps), decisions(steps), strict=True)
        if decision.item_id in known
    ]
    ours, theirs = zip(*pairs, strict=True)
    assert ours == theirs and len(set(ours)) > 10


def test_a_fallback_is_no_experience():
    recorder = Recorder(OPTIONS, ScriptedModel(fails=["explore_or_exploit"]))
    steps = run(recorder)
    assert decisions(steps) and recorder.experiences(steps) == []


def test_advantages_compare_a_creator_with_itself_alone():
    earned = [(0, 1), (1, 300), (0, 3), (1, 100), (2, 50), (3, 0.1), (3, 0.1), (3, 0.1)]
    found = advantages([Experience(creator, (), value) for creator, value in earned])
    assert found == pytest.approx([-1, 1, 1, -1, 0, 0, 0, 0])
