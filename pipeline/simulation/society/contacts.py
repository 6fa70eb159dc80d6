"""The contact graph of a run. A tie goes both ways."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from pipeline.simulation.arrays import Ints
from pipeline.simulation.setup import Setup
from pipeline.simulation.society.options import CrowdOptions
from pipeline.simulation.society.ties import strongest_ties, unlike_ties
from pipeline.simulation.streams import Streams


class Contacts:
    """Ties are made within each of `circles`."""

    def __init__(self, options: CrowdOptions, setup: Setup, circles: Sequence[Ints]) -> None:
        sample = setup.world.sample
        self._ids, self._journal = sample.user_ids, setup.journal
        self._kinds: dict[int, str] = {}  # by the code of a pair
        self._announced: set[int] = set()
        self._matrix: sparse.csr_array | None = None
        for members in circles:
            added = unlike_ties(sample, members, options.new_contacts, Streams(setup.seed))
            real = strongest_ties(sample, setup.replies, members, options.contacts)
            for kind, pairs in (real | {"added": added}).items():
                for one, other in pairs.tolist():
                    self.tie(one, other, kind)

    def tie(self, one: int, other: int, kind: str) -> None:
        code = min(one, other) * len(self._ids) + max(one, other)
        if code not in self._kinds:
            self._kinds[code], self._matrix = kind, None

    @property
    def matrix(self) -> sparse.csr_array:
        if self._matrix is None:
            size = len(self._ids)
            pairs = np.divmod(np.fromiter(self._kinds, np.int64), size)
            half = sparse.csr_array((np.ones(len(self._kinds)), pairs), (size, size))
            self._matrix = sparse.csr_array(half + half.T).sorted_indices()
        return self._matrix

    def of(self, viewer: int) -> list[int]:
        start, end = self.matrix.indptr[viewer : viewer + 2]
        return [int(other) for other in self.matrix.indices[start:end]]

    def announce(self) -> None:
        """Put on record the ties that were made or cut since the last time."""
        for code in sorted(self._announced ^ self._kinds.keys()):
            one, other = divmod(code, len(self._ids))
            self._journal.note(
                "contacts",
                viewer_id=self._ids[one],
                contact_id=self._ids[other],
                event="made" if code in self._kinds else "cut",
                kind=self._kinds.get(code),
            )
        self._announced = set(self._kinds)

    def save(self) -> dict[str, Any]:
        """A fork may draw other ties, so only those that viewers made themselves are carried."""
        met = [code for code, kind in self._kinds.items() if kind == "met"]
        return {"met": met, "announced": np.array(sorted(self._announced), np.int64)}

    def restore(self, state: dict[str, Any]) -> None:
        for code in state["met"]:
            one, other = divmod(code, len(self._ids))
            self.tie(one, other, "met")
        self._announced = set(state["announced"].tolist())
