"""A scripted model and a word-counting embedder, for agents with memories."""

import random

from pipeline.agents.language import NoAnswer
from pipeline.agents.prompts.wording import OURS
from pipeline.llm.dry import WordEmbedder, made_up
from pipeline.simulation.creators.protocol import Profile
from pipeline.simulation.engine.journal import Journal, WitnessedModel
from pipeline.simulation.engine.phases import Phase, build_simulation
from pipeline.simulation.setup import Setup


class Script:
    """Answers at random, but for the purposes given as functions of the request.

    For a choice, one returns an option. For a form, it returns the blanks that it cares about.
    """

    def __init__(self, **purposes):
        self.purposes, self.asked = purposes, []

    def choose(self, choices):
        picks = [self._answer(choice) for choice in choices]
        return [
            pick if isinstance(pick, NoAnswer) else tuple(float(o == pick) for o in choice.options)
            for choice, pick in zip(choices, picks, strict=True)
        ]

    def fill(self, forms):
        return [self._answer(form) for form in forms]

    def of(self, purpose):
        return [request for request in self.asked if request.purpose == purpose]

    def _answer(self, request):
        self.asked.append(request)
        values = made_up(request, random.Random(f"{request.seed}{request.prompt}"))
        given = self.purposes.get(request.purpose, lambda _: None)(request)
        if isinstance(given, NoAnswer):
            return given
        if hasattr(request, "options"):
            return given or values["choice"]
        return {name: (given or {}).get(name, value) for name, value in values.items()}


def setup_for(world, model, seed=0, unanswered=None, **more):
    journal = Journal()
    witnessed = WitnessedModel(model, journal, unanswered or {})
    return Setup(world, seed, witnessed, embedding_model=WordEmbedder(), journal=journal, **more)


def act(world, step=1, profiles=None, viewer_profiles=None, **roles):
    """Each role is a name, or a name with options."""
    names = {"creator": "history", "viewer": "calibrated", "ranker": "random"}
    names |= {"reranker": "none", "information": "none"} | roles
    return Phase(
        step,
        {role: (own, {}) if isinstance(own, str) else own for role, own in names.items()},
        dict.fromkeys(world.creator_ids, Profile("identity", "motivation")) | (profiles or {}),
        dict.fromkeys(world.sample.user_ids, "A viewer.") | (viewer_profiles or {}),
    )


def simulation(
    world, model=None, *, seed=0, study=None, study_options=None, forks=(), wording=OURS, **roles
):
    setup = setup_for(world, model or Script(), seed, wording=wording)
    return build_simulation([act(world, **roles), *forks], setup, {}, study, study_options)


def rows(steps, table):
    return [{"step": step.number, **row} for step in steps for row in step.entries.get(table, ())]


def outline(steps):
    """All that the steps hold, in a form that compares."""
    return [
        (
            step.decisions,
            [getattr(step.impressions, n).tolist() for n in ("viewers", "items", "actions")],
            {
                table: [{k: v for k, v in row.items() if k != "vector"} for row in own]
                for table, own in step.entries.items()
            },
        )
        for step in steps
    ]
