"""RecAgent's test: pick a real user's true next items from among distractors."""

from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import Field

from pipeline.agents.language import NoAnswer
from pipeline.agents.memory.retrieval import best
from pipeline.agents.memory.turn import Turn
from pipeline.agents.prompts import recagent
from pipeline.agents.recagent.profiles import (
    derive_viewer_profiles,
    history_of,
    profile_line,
    title_lines,
)
from pipeline.agents.recagent.studies.questions import Question, note_answer
from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.creators.protocol import FALLBACK, LLM
from pipeline.simulation.engine.study import Day, Study
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import ViewerModel
from pipeline.simulation.viewers.taste import TasteModel
from pipeline.simulation.viewers.titles import Titles


@dataclass
class _Trial:
    user: int
    items: Ints
    titles: list[str]
    truths: list[str]
    picks: list[str] = field(default_factory=list)


class NextItems(Study):
    """It takes place at step 1, on agents of its own that know nothing of the held-out items."""

    class Options(BaseOptions):
        users: int = Field(200, ge=1, description="Users drawn for each seed.")
        true_items: int = Field(
            1, ge=1, le=10, description="How many of a user's last items are held out."
        )
        distractors: int = Field(
            4, ge=1, le=30, description="Items mixed with those, that only others commented on."
        )
        history_titles: int = Field(
            5, ge=0, le=50, description="Earlier items that the agent recalls."
        )

    def __init__(self, options: Options, setup: Setup) -> None:
        self._options, self._setup = options, setup

    def end_step(self, viewers: ViewerModel, day: Day, streams: Streams) -> None:
        if streams.step > 1:
            return
        sample = self._setup.world.sample
        earlier = without_last(sample, self._options.true_items)
        trials, catalog = self._trials(streams), Catalog.of_real_items(sample)
        self._ask(trials, earlier, streams)
        taste = TasteModel.fit(earlier)
        popularity = np.bincount(earlier.interaction_items, minlength=len(sample.items))
        for trial in trials:
            users = np.full(len(trial.items), trial.user)
            self._rank(trial, "calibrated", taste.logits(users, trial.items, catalog))
            self._rank(trial, "popularity", popularity[trial.items].astype(float))

    def _trials(self, streams: Streams) -> list[_Trial]:
        world, options = self._setup.world, self._options
        sample, catalog = world.sample, Catalog.of_real_items(world.sample)
        titles, commented = Titles(sample), np.unique(sample.interaction_items)
        trials: list[_Trial] = []
        for user in (
            streams.stream("tested users").permutation(world.viewers)[: options.users].tolist()
        ):
            history, draws = history_of(sample, user), streams.stream("distractors", user)
            offered = {titles.title(i, catalog): i for i in history[-options.true_items :]}
            truths = list(offered)
            if len(history) <= options.true_items or len(truths) < options.true_items:
                continue
            for item in draws.permutation(np.setdiff1d(commented, history)):
                offered.setdefault(titles.title(item, catalog), item)
                if len(offered) == options.true_items + options.distractors:
                    order = [list(offered)[index] for index in draws.permutation(len(offered))]
                    trials.append(
                        _Trial(user, np.array([offered[t] for t in order]), order, truths)
                    )
                    break
        return trials

    def _ask(self, trials: list[_Trial], earlier: Sample, streams: Streams) -> None:
        """One pick at a time, since a server gives no more."""
        model, wording = self._setup.model, self._setup.wording
        profiles = derive_viewer_profiles(earlier, [trial.user for trial in trials], model, wording)
        turns = [
            Turn(
                profile.user_id,
                streams.step,
                wording.recagent.SYSTEM,
                profile_line(recagent.NAME.format(number=1), profile.description(wording), wording)
                + self._recalled(trial, earlier),
                streams.stream("next items", trial.user),
                wording,
            )
            for trial, profile in zip(trials, profiles, strict=True)
        ]
        for _ in range(self._options.true_items):
            left = [[title for title in t.titles if title not in t.picks] for t in trials]
            choices = [
                turn.choice(
                    "next_item", [wording.studies.WHICH_NEXT], options, wording.studies.NEXT_LEAD
                )
                for turn, options in zip(turns, left, strict=True)
            ]
            for trial, options, probabilities in zip(
                trials, left, model.choose(choices), strict=True
            ):
                if isinstance(probabilities, NoAnswer):
                    self._note(trial, None, FALLBACK)
                else:
                    trial.picks.append(options[int(np.argmax(probabilities))])
                    self._note(trial, trial.picks[-1], LLM)

    def _recalled(self, trial: _Trial, earlier: Sample) -> str:
        """Of its earlier items, the best by recency and by likeness to any of those on offer."""
        lines = title_lines(earlier, history_of(earlier, trial.user), self._setup.wording)
        if not self._options.history_titles:
            return ""
        embed = self._setup.embedder.embed
        relevance = (embed(lines) @ embed(trial.titles).T).max(axis=1)
        kept = sorted(best(self._options.history_titles, range(len(lines)), relevance))
        return str(
            "\n"
            + self._setup.wording.studies.EARLIER.format(
                titles="\n".join(lines[index] for index in kept)
            )
        )

    def _rank(self, trial: _Trial, picker: str, scores: Floats) -> None:
        for index in np.argsort(-scores, kind="stable")[: len(trial.truths)]:
            self._note(trial, trial.titles[index], picker)

    def _note(self, trial: _Trial, pick: str | None, picker: str) -> None:
        asked = Question(
            trial.user,
            "next_item",
            self._setup.wording.studies.WHICH_NEXT,
            tuple(trial.titles),
            "",
            truth=" | ".join(trial.truths),
        )
        is_right = None if pick is None else pick in trial.truths
        note_answer(self._setup, asked, pick, picker, is_right=is_right)


def without_last(sample: Sample, count: int) -> Sample:
    """Less each user's last `count` interactions."""
    order = np.argsort(sample.interaction_users, kind="stable")
    users, items = sample.interaction_users[order], sample.interaction_items[order]
    kept = np.cumsum(np.bincount(users))[users] - np.arange(len(users)) > count
    return replace(sample, interaction_users=users[kept], interaction_items=items[kept])
