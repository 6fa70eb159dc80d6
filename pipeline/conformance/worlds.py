"""A small world in which each user sticks to one genre."""

from typing import Any

import numpy as np

from pipeline.simulation.arrays import Ints
from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.rules import PaperRules
from pipeline.simulation.platform.sample import Sample
from pipeline.world.content.encoder import Content
from pipeline.world.content.space import DIMENSIONS, unit

GENRES = ("Comedy", "Gaming", "Music", "Sports")
CREATORS, ITEMS_EACH, USERS = 32, 8, 120


def small_sample() -> Sample:
    rng = np.random.default_rng(0)
    creators = np.repeat(np.arange(CREATORS), ITEMS_EACH)
    genres = creators % len(GENRES)
    genres[::ITEMS_EACH] = (genres[::ITEMS_EACH] + 1) % len(GENRES)  # one stray item each
    appeal = np.where(creators < len(GENRES), 6.0, 1.0)  # one star in each genre
    liked = []
    for user in range(USERS):
        weights = appeal * np.where(genres == user % len(GENRES), 20, 1)
        liked.append(rng.choice(len(creators), 12, replace=False, p=weights / weights.sum()))
    items = tuple(OwnItem(f"v{n}", GENRES[genre], f"Video {n}") for n, genre in enumerate(genres))
    vectors = np.eye(DIMENSIONS)[genres] + rng.normal(0, 0.1, (len(items), DIMENSIONS))
    return Sample(
        genres=GENRES,
        creator_ids=tuple(f"c{number}" for number in range(CREATORS)),
        items_per_day=np.linspace(0.01, 0.05, CREATORS),
        user_ids=tuple(f"u{number}" for number in range(USERS)),
        items=items,
        item_creators=creators,
        item_genres=genres,
        interaction_users=np.repeat(np.arange(USERS), 12),
        interaction_items=np.concatenate(liked),
        known_durations=rng.integers(60, 1200, len(items)).astype(float),
        content=Content(items, unit(vectors - vectors.mean(axis=0))),
    )


def borrowed_content(items: Ints) -> dict[str, Any]:
    """Return these real items' vectors and durations for new ones, but every fourth has no text."""
    sample = small_sample()
    items = items % len(sample.items)
    has_text = np.arange(len(items))[:, None] % 4 < 3
    return {
        "vectors": sample.item_vectors[items] * has_text,
        "durations": sample.item_durations[items],
    }


def small_world(**rules: Any) -> World:
    return World.draw(small_sample(), PaperRules(**{"steps": 30, **rules}))
