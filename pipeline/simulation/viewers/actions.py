"""Turns chances into actions."""

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action


def draw_actions(
    viewers: Ints,
    watch_probabilities: Floats,
    leave_after_skip: float,
    user_count: int,
    streams: Streams,
) -> Ints:
    # Drawn for every user, so that a viewer's luck does not depend on who else is active.
    draws = streams.stream("respond").random((2, user_count, watch_probabilities.shape[1]))
    watch, leave = draws[:, viewers]
    unwatched = np.where(leave < leave_after_skip, Action.LEAVE, Action.SKIP)
    return np.where(watch < watch_probabilities, Action.WATCH, unwatched)
