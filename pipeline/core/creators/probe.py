"""Does a model exploit more after a higher reward? Asks it in fixed, made-up creator states."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import stats

from pipeline.core.creators.protocol import CreatorView, OwnItem, Profile
from pipeline.core.creators.slow_thinking import SlowThinking
from pipeline.core.language import LanguageModel, NoAnswer
from pipeline.core.luck import Luck
from pipeline.core.prompts.creagent import EXPLOIT

# The last item's utility, as a multiple of its genre's mean.
LEVELS = {"very low": 0.0, "low": 0.5, "usual": 1.0, "high": 2.0, "very high": 4.0}

_IDENTITIES = {
    "Gaming": "A gamer who streams strategy games.",
    "Howto & Style": "A home cook who shows quick recipes.",
    "Education": "A teacher who explains school maths.",
    "Travel & Events": "A backpacker who films cheap trips.",
    "Entertainment": "A fan who reacts to television shows.",
    "Sports": "A coach who analyses football matches.",
    "Music": "A singer who records her own songs.",
    "Science & Technology": "An engineer who tests new gadgets.",
    "Pets & Animals": "A vet who films rescued dogs.",
    "News & Politics": "A reporter who covers local news.",
}
_GENRES = tuple(_IDENTITIES)
_MOTIVATIONS = ("Creates mainly for profit.", "Creates mainly to share with others.")
_HISTORIES = ((0, 0), (3, 0), (0, 9), (6, 2))  # items in a second genre, and real ones in a third
_MEANS = (2, 4, 6, 10, 20, 40, 100)  # even, so that every count of watches is whole
_EARLIER_ITEMS = _STEPS_LIVE = 10
_STATES = tuple(product(range(len(_GENRES)), range(len(_HISTORIES))))

STATES = len(_STATES)
REQUESTS = STATES * len(LEVELS)


@dataclass(frozen=True)
class Rise:
    """From the lowest level to the highest, over the states answered at both."""

    mean: float
    low: float  # of a 95% paired t interval
    high: float
    states: int


@dataclass(frozen=True)
class Level:
    name: str
    exploit_chance: float | None  # the mean over the states answered
    answers: int


@dataclass(frozen=True)
class ProbeResult:
    levels: tuple[Level, ...]
    rise: Rise | None  # None with fewer than two such states
    unanswered: int


def probe(model: LanguageModel) -> ProbeResult:
    thinking = SlowThinking(0.0, model)
    # A state's levels stand together, so that the embedded model reads their opening once.
    choices = [
        thinking.direction_choice(state_view(state, multiple))
        for state in range(STATES)
        for multiple in LEVELS.values()
    ]
    chances = np.reshape(
        [
            np.nan if isinstance(answer, NoAnswer) else answer[choice.options.index(EXPLOIT)]
            for choice, answer in zip(choices, model.choose(choices), strict=True)
        ],
        (STATES, len(LEVELS)),
    )
    answered = [column[~np.isnan(column)] for column in chances.T]
    levels = tuple(
        Level(name, float(known.mean()) if len(known) else None, len(known))
        for name, known in zip(LEVELS, answered, strict=True)
    )
    rises = chances[:, -1] - chances[:, 0]
    return ProbeResult(
        levels, _rise(rises[~np.isnan(rises)].tolist()), int(np.isnan(chances).sum())
    )


def state_view(state: int, multiple: float) -> CreatorView:
    """Earlier items make up for the last one, so the creator's beliefs are alike at every level."""
    persona, history = _STATES[state]
    main, second, third = (_GENRES[(persona + gap) % len(_GENRES)] for gap in (0, 4, 2))
    in_second, in_third = _HISTORIES[history]
    mean = _MEANS[state % len(_MEANS)]
    earlier = mean * (_EARLIER_ITEMS + 1 - multiple) / _EARLIER_ITEMS
    items = (
        *[OwnItem("real", third, "")] * in_third,
        *[_live_item(second, mean * (0.7, 1.3)[persona % 2])] * in_second,
        *[_live_item(main, earlier)] * _EARLIER_ITEMS,
        _live_item(main, mean * multiple),
    )
    profile = Profile(_IDENTITIES[main], _MOTIVATIONS[(persona // 2 + history) % 2])
    rng = Luck(0).stream("probe", state)
    return CreatorView(f"probe-{state}", _STEPS_LIVE + 1, _GENRES, profile, items, rng)


def _live_item(genre: str, utility: float) -> OwnItem:
    counts = (round(utility * _STEPS_LIVE), *[0] * (_STEPS_LIVE - 1))
    return OwnItem("made", genre, "", step=1, exposures=counts, watches=counts)


def _rise(rises: Sequence[float]) -> Rise | None:
    if len(rises) < 2:
        return None
    mean = float(np.mean(rises))
    margin = float(stats.t.ppf(0.975, len(rises) - 1) * stats.sem(rises))
    return Rise(mean, mean - margin, mean + margin, len(rises))
