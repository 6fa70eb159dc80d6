"""Retrieval, reinforcement and forgetting on hand-worked cases; then reflection and plans."""

import numpy as np
import pytest
from pydantic import ValidationError

from pipeline.agents.creators.creagent import CreAgent
from pipeline.agents.language import NoAnswer
from pipeline.agents.memory.agent_memory import AgentMemory
from pipeline.agents.memory.options import MemoryOptions
from pipeline.agents.memory.stream import (
    LONG_TERM,
    SHORT_TERM,
    Memory,
    Stream,
    forgettability,
    recency,
)
from pipeline.agents.memory.turn import Turn
from tests.agents.minds import Script, rows, setup_for, simulation
from tests.simulation.worlds import world

EAST = np.array([1.0, 0.0])


def memory(number, importance=7, step=1, cosine=1.0):
    vector = np.array([cosine, (1 - cosine**2) ** 0.5])
    return Memory(number, "observation", f"m{number}", importance, step, step, "llm", vector=vector)


def stream(**options):
    events = []
    return Stream(MemoryOptions(**options), lambda e, m: events.append((e, m.number))), events


def numbers(memories):
    return [memory.number for memory in memories]


def test_recency_falls_by_the_hour_since_the_last_access():
    assert recency(memory(1, step=1), 3, 0.995) == pytest.approx(0.7862, abs=1e-4)  # 48 hours


def test_retrieval_adds_three_scaled_scores():
    # At step 3, recency is .786, .887 and 1, which scale to 0, .470 and 1.
    #    recency  importance  relevance  sum
    # 1  0        1           .5         1.5
    # 2  .470     .25         1          1.72
    # 3  1        0           0          1
    own, _ = stream(short_term=False, retrieved=2)
    for new in (memory(1, 10, 1, 0.5), memory(2, 4, 2, 0.8), memory(3, 2, 3, 0.2)):
        own.observe(new)
    assert numbers(own.read(EAST, 3)) == [2, 1]
    # Once 1 is recalled, recency scales to 1, 0 and 1: sums of 2.5, 1.25 and 1.
    own.touch(own.memories[:1], 3)
    assert numbers(own.read(EAST, 3)) == [1, 2]


def test_reading_takes_all_of_the_short_term_and_the_best_of_the_long_term():
    own, _ = stream(retrieved=1, reinforcement=False)
    own.settle(memory(1, 9))
    own.settle(memory(2, 3))
    own.observe(memory(3, 1, cosine=0))
    own.observe(memory(4, 1, cosine=0))
    assert numbers(own.read(EAST, 1)) == [3, 4, 1]


def test_a_third_reinforcement_moves_a_memory_to_the_long_term():
    own, events = stream()
    # Cosines with the first are 0.8, 0 (too far), 0.7 (just near enough) and 0.9.
    cosines = [1, 0.8, 0, 0.7, 0.9]
    ripe = [numbers(own.observe(memory(n, cosine=c))) for n, c in enumerate(cosines, 1)]
    assert ripe == [[], [], [], [], [1]]
    assert own.memories[0].reinforced_by == ((2, "m2"), (4, "m4"), (5, "m5"))
    assert numbers(own.stage(LONG_TERM)) == [1]
    assert events.count(("reinforced", 1)) == 3 and ("consolidated", 1) in events


@pytest.mark.parametrize("switch", ["reinforcement", "long_term"])
def test_without_that_part_nothing_moves(switch):
    own, _ = stream(**{switch: False})
    assert not any(own.observe(memory(number)) for number in range(6))
    assert len(own.stage(SHORT_TERM)) == 6


def test_a_full_short_term_loses_its_least_important_but_never_the_newest():
    own, events = stream(short_term_size=2, reinforcement=False)
    for number, importance in enumerate([9, 7, 1, 8], 1):
        own.observe(memory(number, importance))
    assert [number for event, number in events if event == "displaced"] == [2, 3]


@pytest.mark.parametrize(
    ("importance", "fresh", "expected"),
    [(1, 1, 0), (0.5, 1, 0.25), (0.8, 0.25, 1 - 0.525 * 0.125), (1, 0, 0.995)],
)
def test_forgettability_is_recagents(importance, fresh, expected):
    assert forgettability(importance, fresh) == pytest.approx(expected)


def test_memories_are_forgotten_at_that_chance_times_the_rate():
    own, _ = stream(forget_rate=0.5, hourly_decay=0.25 ** (1 / 24))
    own.memories = [memory(number, 8) for number in range(4000)]
    own.forget(1, np.random.default_rng(0))
    assert len(own.memories) == 4000  # none on its first day
    own.forget(2, np.random.default_rng(0))
    assert 1 - len(own.memories) / 4000 == pytest.approx(0.5 * 0.934375, abs=0.025)


def test_a_full_long_term_loses_its_most_forgettable():
    own, _ = stream(long_term_size=2)
    for new in (memory(1, 9, step=1), memory(2, 1, step=1), memory(3, 1, step=2)):
        own.settle(new)
    assert numbers(own.memories) == [1, 3]


def remembering(model, **options):
    setup = setup_for(world(), model)
    return AgentMemory(MemoryOptions(**options), setup), setup.journal


def turn(step=1):
    return Turn("a", step, "system", "profile", np.random.default_rng(step))


def rating(request):
    return {
        "importance": "9" if "wedding" in request.prompt else "6",
        "gist": "A wedding, in short",
    }


@pytest.mark.parametrize(
    ("sensory", "expected"),
    [(True, ["A wedding, in short"]), (False, ["lunch", " ".join(["wedding"] * 31)])],
)
def test_sensory_memory_compresses_and_keeps_only_the_important(sensory, expected):
    agents, _ = remembering(Script(importance=rating), sensory=sensory)
    agents.observe([(turn(), "lunch"), (turn(), "wedding " * 31)])
    assert [memory.text for memory in agents.streams.held("a")] == expected


def test_an_unrated_observation_is_kept_and_marked():
    agents, journal = remembering(Script(importance=lambda _: NoAnswer("bad")))
    agents.observe([(turn(), "lunch")])
    entries, requests = journal.take()
    assert [row["written_by"] for row in entries["memories"]] == ["fallback"]
    assert (entries["fallbacks"][0]["purpose"], requests) == ("importance", 1)


def test_a_consolidated_memory_brings_an_insight_that_cites_its_reinforcers():
    agents, _ = remembering(Script(importance=rating, insight=lambda _: {"insight": "I like them"}))
    agents.observe([(turn(), "a wedding")] * 4)
    insight = agents.streams.held("a")[-1]
    assert (insight.kind, insight.stage, insight.evidence) == ("insight", LONG_TERM, (1, 2, 3, 4))


def test_reflection_waits_for_enough_importance_and_cites_the_lines_it_chose():
    def cite_the_bell(request):
        [line] = [line[0] for line in request.prompt.splitlines() if line.endswith('wedding bell"')]
        return {"evidence": line, "more_evidence": line}

    model = Script(importance=rating, reflection=cite_the_bell)
    agents, _ = remembering(model, reflect_after=18, reinforcement=False, forgetting=False)
    agents.observe([(turn(), "wedding cake"), (turn(), "wedding bell")])
    agents.streams.rest([turn()])
    assert not model.of("reflection_questions")  # 18 is not past 18
    agents.observe([(turn(2), "wedding guest")])
    agents.streams.rest([turn(2)])
    agents.streams.rest([turn(3)])
    reflections = [memory for memory in agents.streams.held("a") if memory.kind == "reflection"]
    assert [memory.evidence for memory in reflections] == [(2,)] * 3


@pytest.mark.parametrize(
    ("options", "verdict", "kinds"),
    [
        ({}, "change my plan", "plan refinement replan refinement refinement"),
        ({}, "keep my plan", "plan refinement refinement plan refinement"),
        ({"replanning": False}, "change my plan", "plan refinement refinement plan refinement"),
        ({"planning": False}, "change my plan", ""),
    ],
)
def test_a_plan_is_refined_daily_and_remade_when_it_ends_or_on_news(options, verdict, kinds):
    model = Script(importance=rating, reconsider=lambda _: verdict)
    agents, journal = remembering(model, plan_steps=2, **options)
    agents.plans.update([turn(1)])
    agents.observe([(turn(1), "a wedding")])
    agents.plans.update([turn(2)])
    agents.plans.update([turn(3)])
    assert [row["kind"] for row in journal.take()[0].get("plans", [])] == kinds.split()


def test_without_memory_nothing_is_asked_or_recalled():
    agents, _ = remembering(model := Script(), memory=False, reflect_after=0)
    agents.observe([(turn(), "a wedding")])
    agents.streams.rest([turn()])
    assert (agents.contexts([(turn(), "wedding")]), model.asked) == ([[""]], [])


def test_a_creator_reflects_on_its_own_items_and_its_plan_reaches_its_decisions():
    model = Script(plan=lambda _: {"plan": "I plan to sing"})
    options = {"memory": True, "reflection": True, "planning": True, "reflect_after": 5}
    small = world(steps=8, warmup_steps=0, creators=2, viewers=20, median_rate=1.0)
    steps = list(simulation(small, model, creator=("creagent", options)))
    assert {row["kind"] for row in rows(steps, "memories")} == {"observation", "reflection"}
    for purpose in ("explore_or_exploit", "item"):
        prompt = model.of(purpose)[-1].prompt
        assert "Your plan: I plan to sing" in prompt and "You remember" in prompt


def test_a_creator_cannot_reflect_on_nothing():
    with pytest.raises(ValidationError, match="reflection = true needs memory = true"):
        CreAgent.Options(reflection=True)
