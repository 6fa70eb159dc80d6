"""Each viewer's clicks in order, for rankers that attend to them."""

import numpy as np

from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.rankers.protocol import Feedback, History


class Clicks:
    """Its rows are the real interactions, and then the impressions in the feedback."""

    def __init__(self, history: History, feedback: Feedback, length: int) -> None:
        self.viewers = np.concatenate([history.viewers, feedback.viewers])
        self.items = np.concatenate([history.items, feedback.items])
        self.clicked = np.concatenate([np.ones(len(history.items), bool), feedback.watched])
        order = np.argsort(self.viewers, kind="stable")
        clicked = self.clicked[order]
        self._sequence = np.append(self.items[order][clicked], NO_ITEM)
        self._earlier = np.empty_like(order)  # by row: the clicks before it in the sequence
        self._earlier[order] = clicked.cumsum() - clicked
        counts = np.bincount(self.viewers[self.clicked], minlength=history.viewer_count)
        self._starts = np.append(0, counts.cumsum())
        self._length = length

    def before(self, rows: Ints) -> Ints:
        """What each row's viewer had last clicked by then, padded in front with NO_ITEM."""
        return self._last(self._starts[self.viewers[rows]], self._earlier[rows])

    def latest(self) -> Ints:
        """The same by viewer, after all rows."""
        return self._last(self._starts[:-1], self._starts[1:])

    def _last(self, starts: Ints, ends: Ints) -> Ints:
        places = ends[:, None] + np.arange(-self._length, 0)
        return self._sequence[np.where(places >= starts[:, None], places, -1)]
