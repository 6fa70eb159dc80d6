"""A Gaussian estimate of each item's pull on a click, in which it borrows from its creator."""

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.catalog import Catalog

# Of a creator's pull, and of an item's own, in log-odds. They are learnt, with this as a prior.
_FIRST_VARIANCE, _FIRST_WEIGHT = 0.5, 5
LONGEST_STEP = 1.0  # Newton's steps overshoot where a watch was thought near impossible


class Pull:
    """An item too old to be offered leaves its evidence to its creator, so the cost stays level."""

    carries = ("_items", "_evidence", "_retired", "_means", "_doubts", "_variances")

    def __init__(self, creator_count: int, oldest: int) -> None:
        self._oldest = oldest
        self._items: Ints = np.zeros(0, np.int64)  # those that were shown, ascending
        self._evidence = np.zeros((2, 0))  # for each: its precision, and that times its estimate
        self._retired = np.zeros((2, creator_count))  # the same, by creator
        # Of each creator, and then of each of the items.
        self._means = np.zeros(creator_count)
        self._doubts = np.full(creator_count, np.sqrt(2 * _FIRST_VARIANCE))
        self._variances = np.full(2, _FIRST_VARIANCE)

    def of(self, items: Ints, catalog: Catalog) -> tuple[Floats, Floats]:
        """Return means and deviations. An item that was never shown is known by its creator."""
        places = self._items.searchsorted(items)
        is_known = np.append(self._items, -1)[places] == items
        rows = np.where(is_known, self._retired.shape[1] + places, catalog.creators[items])
        return self._means[rows], self._doubts[rows]

    def learn(self, items: Ints, residuals: Floats, curvatures: Floats, catalog: Catalog) -> None:
        """Take a Newton step, from each impression's watched - p and p (1 - p)."""
        known, rows = np.unique(np.append(items, self._items), return_inverse=True)
        surprise = np.bincount(rows[: len(items)], residuals, len(known))
        expected = np.bincount(rows[: len(items)], curvatures, len(known))
        precision = np.maximum(expected, np.abs(surprise) / (4 * LONGEST_STEP))
        evidence = np.array([precision, precision * self.of(known, catalog)[0] + surprise])
        evidence[:, rows[len(items) :]] += self._evidence
        is_old = (catalog.step - catalog.steps[known] > self._oldest) & (precision == 0)
        self._retired = self._by_creator(evidence[:, is_old], catalog.creators[known[is_old]])
        self._items, self._evidence = known[~is_old], evidence[:, ~is_old]
        self._weigh(catalog.creators[self._items])

    def _by_creator(self, evidence: Floats, creators: Ints) -> Floats:
        """Return what these items and the retired ones tell of their creators."""
        told = evidence / (1 + self._variances[1] * evidence[0])
        count = self._retired.shape[1]
        sums: Floats = np.array([np.bincount(creators, row, count) for row in told])
        return self._retired + sums

    def _weigh(self, creators: Ints) -> None:
        (precision, weighted), (between, prior) = self._evidence, self._variances
        unsure = 1 / (1 + prior * precision)  # the weight that an item leaves to its creator
        told = self._by_creator(self._evidence, creators)
        variances = 1 / (1 / between + told[0])
        by_creator = variances * told[1]
        by_item = unsure * (by_creator[creators] + prior * weighted)
        self._means = np.append(by_creator, by_item)
        own = unsure * (prior + unsure * variances[creators])
        self._doubts = np.sqrt(np.append(variances + prior, own))
        # MacKay's update: squared estimates, over how many of them the evidence has settled.
        squares = np.array([(by_creator**2).sum(), ((by_item - by_creator[creators]) ** 2).sum()])
        settled = np.array([(1 - variances / between).sum(), (1 - unsure).sum()])
        self._variances = (squares + _FIRST_WEIGHT * _FIRST_VARIANCE) / (settled + _FIRST_WEIGHT)
