"""Items and views, written out briefly."""

import numpy as np

from pipeline.simulation.creators.protocol import Briefing, CreatorView, OwnItem, Profile
from tests.simulation.worlds import GENRES

PROFILE = Profile("A busker.", "Loves an audience.")


def real(genre, title="", *watches):
    """A real item. With watches, it is one that opened the pool."""
    step = 0 if watches else None
    return OwnItem("real", genre, title, step=step, exposures=watches, watches=watches)


def made(genre, *watches, step=1):
    return OwnItem(f"sim{step}", genre, "", step=step, exposures=watches, watches=watches)


def view(items, seed=0, creator="c", genres=GENRES, step=2, audience=None):
    luck = np.random.default_rng(seed)
    return CreatorView(creator, step, genres, PROFILE, tuple(items), luck, Briefing(audience or {}))


def shares(policy, items, draws=1000, **changes):
    """How often each genre is made by many creators in one state."""
    views = [view(items, seed, f"c{seed}", **changes) for seed in range(draws)]
    genres = [creation.genre for creation in policy.create(views)]
    return [genres.count(genre) / draws for genre in views[0].genres]
