"""Turns probabilities into actions."""

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action


def slot_draws(viewers: Ints, slots: int, user_count: int, streams: Streams) -> Floats:
    """Draw for every user, so that a viewer's draws do not depend on who else is active."""
    return streams.stream("respond").random((2, user_count, slots))[:, viewers]


def actions_of(draws: Floats, watch_probabilities: Floats, leave_after_skip: float) -> Ints:
    watch, leave = draws
    unwatched = np.where(leave < leave_after_skip, Action.LEAVE, Action.SKIP)
    return np.where(watch < watch_probabilities, Action.WATCH, unwatched)
