"""Creators that follow a model of the next genre, fitted to real creators or to a logged run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pipeline.agents.creators.beliefs import last_against_usual
from pipeline.agents.creators.pace_response import PacedDecision, PaceResponse
from pipeline.errors import InputError
from pipeline.simulation.arrays import Floats
from pipeline.simulation.creators.choice_features import FEATURES, genre_features
from pipeline.simulation.creators.logit import Choices, fit_logit
from pipeline.simulation.creators.plain import draw_creation
from pipeline.simulation.creators.protocol import Creation, CreatorView, OwnItem
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.streams import Streams


@dataclass(frozen=True)
class Observation:
    """One decision, with what the creator knew when it made it."""

    creator_id: str
    genres: tuple[str, ...]  # those on offer
    items: tuple[OwnItem, ...]  # oldest first; never empty
    chosen: str
    expected_pace: float | None = None


@dataclass(frozen=True)
class GenreChoiceModel:
    """A conditional logit over genres. `dataclasses.asdict` gives its JSON form."""

    features: tuple[str, ...]
    weights: tuple[float, ...]  # by feature
    genres: tuple[str, ...]
    constants: tuple[float, ...]  # by genre; any other genre's is 0

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        if tuple(saved["features"]) != FEATURES:
            raise InputError("This choice model was fitted with other features; fit it again.")
        return cls(
            FEATURES, tuple(saved["weights"]), tuple(saved["genres"]), tuple(saved["constants"])
        )

    def probabilities(self, genres: Sequence[str], items: Sequence[OwnItem]) -> Floats:
        """The chance of each of `genres` coming next after `items`."""
        constants = dict(zip(self.genres, self.constants, strict=True))
        scores = np.array(self.weights) @ genre_features(genres, items)
        scores += [constants.get(genre, 0.0) for genre in genres]
        weights: Floats = np.exp(scores - scores.max())
        return weights / float(weights.sum())


class ChoiceCreator:
    carries = ()

    def __init__(
        self, model: GenreChoiceModel, name: str, reward_response: float | None = None
    ) -> None:
        self._model = model
        self._name = name
        self.reward_response = reward_response

    def create(self, views: Sequence[CreatorView]) -> list[Creation]:
        return [
            draw_creation(view, self._model.probabilities(view.genres, view.items), self._name)
            for view in views
        ]


def distilled_creator(saved: Mapping[str, Any], seed: int) -> ChoiceCreator:
    """Each seed draws the response to reward from its uncertainty, as it does the assumed one."""
    rng = Streams(seed).stream("distilled response")
    response = PaceResponse(**saved["pace"]).draw(rng) if "pace" in saved else None
    return ChoiceCreator(GenreChoiceModel.from_dict(saved), "distilled", response)


def paced_decisions(observations: Sequence[Observation], weight: float) -> list[PacedDecision]:
    """Those at which the creator knew how its last item compared. `weight` is an exposure's."""
    return [
        PacedDecision(seen.creator_id, reward, seen.expected_pace)
        for seen in observations
        if seen.expected_pace is not None
        and (reward := last_against_usual(seen.items, weight)) is not None
    ]


def fit_genre_choice(observations: Sequence[Observation]) -> GenreChoiceModel:
    if not observations:
        raise InputError(
            "There are no decisions to fit creators to. `calibrated` needs a sampled creator with "
            "two items or more, and `distilled` a run in which the language model chose a genre."
        )
    genres, choices = tabulate(observations)
    weights, constants = fit_logit(choices)
    return GenreChoiceModel(FEATURES, tuple(weights.tolist()), genres, tuple(constants.tolist()))


def tabulate(observations: Sequence[Observation]) -> tuple[tuple[str, ...], Choices]:
    """Every genre on offer anywhere, and the decisions with those genres as their options."""
    offers = {observation.genres for observation in observations}
    genres = tuple(sorted({genre for offer in offers for genre in offer}))
    places = {offer: np.array([genres.index(genre) for genre in offer]) for offer in offers}
    features = np.zeros((len(FEATURES), len(genres), len(observations)))
    offered = np.zeros(features.shape[1:], bool)
    for number, seen in enumerate(observations):
        if seen.chosen not in seen.genres:
            raise ValueError(f"{seen.creator_id} chose {seen.chosen!r}, which was not on offer")
        features[:, places[seen.genres], number] = genre_features(seen.genres, seen.items)
        offered[places[seen.genres], number] = True
    chosen = np.array([genres.index(seen.chosen) for seen in observations])
    return genres, Choices(features, offered, chosen)


def calibrated_creator(world: World) -> ChoiceCreator:
    if saved := world.genre_choice:
        return ChoiceCreator(GenreChoiceModel.from_dict(saved), "calibrated")
    return ChoiceCreator(fit_genre_choice(real_observations(world.sample)), "calibrated")


def real_observations(sample: Sample, rewards: Floats | None = None) -> list[Observation]:
    """Each real item but a creator's first, as a choice made knowing the items before it.

    An item's reward, or else its interactions, stand for the watches of a single step.
    """
    counts = np.bincount(sample.interaction_items, minlength=len(sample.items)).tolist()
    if rewards is not None:
        counts = [None if np.isnan(reward) else int(reward) for reward in rewards.tolist()]
    known: dict[int, tuple[OwnItem, ...]] = defaultdict(tuple)
    observations = []
    for item, creator, count in zip(
        sample.items, sample.item_creators.tolist(), counts, strict=True
    ):
        if known[creator]:
            creator_id = sample.creator_ids[creator]
            observations.append(Observation(creator_id, sample.genres, known[creator], item.genre))
        told = () if count is None else (count,)
        known[creator] += (replace(item, exposures=told, watches=told),)
    return observations
