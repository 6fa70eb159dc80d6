"""Viewers played by a language model, at one call for each slate."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from pipeline.agents.language import Blank, Form, LanguageModel, NoAnswer
from pipeline.agents.prompts import viewer as prompts
from pipeline.agents.prompts.formats import GENRE_LENGTH, TITLE_LENGTH, plain, quoted
from pipeline.agents.prompts.wording import OURS, Wording
from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.creators.protocol import LLM
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.calibrated import CalibratedViewer
from pipeline.simulation.viewers.protocol import Action, Response

_ACTIONS = {prompts.WATCH: Action.WATCH, prompts.SKIP: Action.SKIP, prompts.LEAVE: Action.LEAVE}


class LlmViewer:
    class Options(BaseOptions):
        recent_watches: int = Field(
            default=5, ge=0, le=50, description="Watched titles that the prompt lists."
        )

    carries = ("memories",)

    def __init__(
        self, options: Options, world: World, model: LanguageModel, wording: Wording = OURS
    ) -> None:
        self._world, self._model = world, model
        self._forms = SlateForms(options, world.sample, wording)
        self._stand_in: CalibratedViewer | None = None

    @property
    def memories(self) -> list[dict[str, Any]]:
        return self._forms.saved()

    @memories.setter
    def memories(self, saved: list[dict[str, Any]]) -> None:
        self._forms.restore(saved)

    def respond(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Response:
        # Drawn for every user, so that a viewer's luck does not depend on who else is active.
        seeds = streams.stream("viewer seeds").integers(
            2**31, size=len(self._world.sample.user_ids)
        )
        filled = slates != NO_ITEM
        rows = np.flatnonzero(filled.any(axis=1))
        forms = [
            self._forms.form(
                viewers[row], slates[row, filled[row]], catalog, seeds[viewers[row]], streams.step
            )
            for row in rows
        ]
        actions = np.full(slates.shape, Action.SKIP, np.int64)
        fallbacks = {}
        for row, answer in zip(rows, self._model.fill(forms) if forms else [], strict=True):
            if isinstance(answer, NoAnswer):
                fallbacks[int(viewers[row])] = answer.reason
            else:
                actions[row, filled[row]] = actions_in(answer)
        if fallbacks:
            self._stand_in = self._stand_in or CalibratedViewer(self._world)
            lost = np.isin(viewers, list(fallbacks))
            response = self._stand_in.respond(viewers[lost], slates[lost], catalog, streams)
            actions[lost] = response.actions

        before_leaving = (actions == Action.LEAVE).cumsum(axis=1) == 0
        watched = filled & before_leaving & (actions == Action.WATCH)
        for row in rows:
            self._forms.remember(viewers[row], slates[row, watched[row]], catalog)
        return Response(actions, LLM, fallbacks)


class SlateForms:
    """Writes the form for a slate, from what its viewer has watched."""

    def __init__(self, options: LlmViewer.Options, sample: Sample, wording: Wording = OURS) -> None:
        self._options, self._sample, self._wording = options, sample, wording
        order = np.argsort(sample.interaction_users, kind="stable")
        totals = np.bincount(sample.interaction_users, minlength=len(sample.user_ids))
        self._real = np.split(sample.interaction_items[order], np.cumsum(totals)[:-1])
        self._memories: dict[int, _Memory] = {}

    def saved(self) -> list[dict[str, Any]]:
        return [
            {
                "viewer": int(viewer),
                "profile": memory.profile,
                "recent": list(memory.recent),
                "creators": list(memory.by_creator),
                "watches": list(memory.by_creator.values()),
            }
            for viewer, memory in self._memories.items()
        ]

    def restore(self, saved: Sequence[Mapping[str, Any]]) -> None:
        for entry in saved:
            memory = _Memory(entry["profile"], self._options.recent_watches)
            memory.recent.extend(entry["recent"])
            memory.by_creator.update(dict(zip(entry["creators"], entry["watches"], strict=True)))
            self._memories[entry["viewer"]] = memory

    def remember(self, viewer: int, items: Ints, catalog: Catalog) -> None:
        self._memory(viewer, catalog).add(items, catalog)

    def form(
        self, viewer: int, items: Ints, catalog: Catalog, seed: int, step: int | None = None
    ) -> Form:
        """`step` is None outside a simulation."""
        words = self._wording.viewer
        memory = self._memory(viewer, catalog)
        watches = "\n".join(
            words.WATCHED.format_map(self._described(item, catalog)) for item in memory.recent
        )
        parts = [
            memory.profile,
            watches and words.WATCHES.format(items=watches),
            words.TASK,
        ]
        blanks = (
            Blank(
                prompts.BLANK_NAME.format(position=position),
                options=tuple(_ACTIONS),
                question=words.ITEM.format(
                    acquaintance=_acquaintance(
                        memory.by_creator[int(catalog.creators[item])], self._wording
                    ),
                    **self._described(item, catalog),
                ),
                lead=words.LEAD,
            )
            for position, item in enumerate(items.tolist(), 1)
        )
        return Form(
            purpose="viewer_alignment" if step is None else "slate",
            subject=self._sample.user_ids[viewer],
            step=step,
            system=words.SYSTEM,
            prompt="\n".join(part for part in parts if part),
            seed=int(seed),
            blanks=tuple(blanks),
        )

    def _memory(self, viewer: int, catalog: Catalog) -> "_Memory":
        if viewer not in self._memories:
            real = self._real[viewer]
            profile = genre_profile(
                [self._sample.genres[genre] for genre in catalog.genres[real]], self._wording
            )
            self._memories[viewer] = _Memory(profile, self._options.recent_watches)
            self._memories[viewer].add(real, catalog)
        return self._memories[viewer]

    def _described(self, item: int, catalog: Catalog) -> dict[str, str]:
        return {
            "title": quoted(catalog.titles[item], TITLE_LENGTH),
            "genre": plain(self._sample.genres[catalog.genres[item]], GENRE_LENGTH),
        }


class _Memory:
    def __init__(self, profile: str, length: int) -> None:
        self.profile = profile
        self.recent: deque[int] = deque(maxlen=length)
        self.by_creator: Counter[int] = Counter()

    def add(self, items: Ints, catalog: Catalog) -> None:
        self.recent.extend(items.tolist())
        self.by_creator.update(catalog.creators[items].tolist())


def actions_in(answer: Mapping[str, str]) -> list[Action]:
    """In the slate's order."""
    names = (prompts.BLANK_NAME.format(position=slot + 1) for slot in range(len(answer)))
    return [_ACTIONS[answer[name]] for name in names]


def genre_profile(genres: Sequence[str], wording: Wording) -> str:
    words = wording.viewer
    shares = (
        words.GENRE_SHARE.format(genre=plain(genre, GENRE_LENGTH), share=count / len(genres))
        for genre, count in Counter(genres).most_common(prompts.GENRES_SHOWN)
    )
    return str(words.PROFILE.format(genres=", ".join(shares)) if genres else words.NO_PROFILE)


def _acquaintance(watches: int, wording: Wording) -> str:
    words = wording.viewer
    if watches > 1:
        return str(words.WATCHED_OFTEN.format(count=watches))
    return str(words.WATCHED_ONCE if watches else words.NEVER_WATCHED)
