"""A generalised linear model with crossed random effects, fitted by Gaussian variational Bayes.

Each round takes a Newton step in all effects at once, by conjugate gradients, and a Fisher step in
each variance. Time and memory go with the rows, and with the levels that occur.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from pipeline.simulation.arrays import Floats, Ints, Vectors
from pipeline.simulation.streams import Streams

CONTENT = "content"
SPREAD_RANGE = (0.01, 5.0)

_ROUNDS, _SETTLED = 25, 0.02
_LONGEST_STEP = 1.5  # Newton's steps overshoot where a click was thought near impossible
_USUAL_SPREAD, _PRIOR_LEVELS = 0.4, 0.25  # a weak prior on each spread, worth this many levels
_COVARIATE_SPREAD = 3.0

# From the mean and variance of each row's predictor, its expected gradient and information.
Likelihood = Callable[[Floats, Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Posterior:
    """One effect, by level. A level that no row has keeps the prior."""

    mean: Floats
    deviation: Floats
    spread: float = _COVARIATE_SPREAD  # the prior's standard deviation
    spread_error: float = 0  # the standard error of its log

    @property
    def value(self) -> float:
        """Return a covariate's weight."""
        return float(self.mean[0])

    def first(self, levels: int) -> "Posterior":
        return replace(self, mean=self.mean[:levels], deviation=self.deviation[:levels])

    def shifted(self, by: Floats) -> "Posterior":
        return replace(self, mean=self.mean + by)


class Tastes(NamedTuple):
    """The term in which each viewer has a weight on each dimension of an item's vector."""

    viewers: Ints
    items: Ints
    vectors: Vectors  # by item
    viewer_count: int


_NO_TASTES = Tastes(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, 0), np.float32), 0)


class Design:
    """The model's matrix, which is never built. `groups` has each row's level, and how many."""

    def __init__(
        self,
        groups: Mapping[str, tuple[Ints, int]],
        covariates: Mapping[str, Floats],
        tastes: Tastes = _NO_TASTES,
    ) -> None:
        sizes = dict.fromkeys(covariates, 1) | {name: size for name, (_, size) in groups.items()}
        sizes[CONTENT] = tastes.viewer_count * tastes.vectors.shape[1]
        ends = np.cumsum(list(sizes.values())).tolist()
        self.blocks = {n: slice(end - sizes[n], end) for n, end in zip(sizes, ends, strict=True)}
        self.random = [name for name in (*groups, CONTENT) if sizes[name]]
        self.size: int = ends[-1]
        columns = [levels + self.blocks[name].start for name, (levels, _) in groups.items()]
        self._parts = (
            np.column_stack([own.astype(np.float32) for own in covariates.values()]),
            np.column_stack([own.astype(np.int32) for own in columns]),
            self.blocks[CONTENT].start + tastes.viewers * tastes.vectors.shape[1],
            tastes.items,
            np.array(tastes.vectors),
        )

    def times(self, weights: Floats, power: int = 1) -> Floats:
        """Multiply by the matrix, with each of its entries to that power."""
        by_row: Floats = _times(*self._parts, weights, power == 2)
        return by_row

    def transposed_times(self, by_row: Floats, power: int = 1) -> Floats:
        sums: Floats = _transposed_times(*self._parts, by_row, power == 2, self.size)
        return sums


def fit_effects(
    design: Design,
    likelihood: Likelihood,
    constant: float,
    start: Mapping[str, Posterior] | None = None,
    exact: tuple[str, ...] = (),
) -> dict[str, Posterior]:
    """Fit a model whose first covariate is all ones, with a weight near `constant`.

    Deviations take the other effects as known, but for the covariates named in `exact`.
    """
    means, variances = np.zeros(design.size), np.zeros(design.size)
    means[0], priors = constant, np.full(design.size, _COVARIATE_SPREAD**2)
    priors[0] = 100.0**2
    for name, block in design.blocks.items():
        if name in design.random:
            priors[block] = (start[name].spread if start else _USUAL_SPREAD) ** 2
        if start:
            means[block], variances[block] = start[name].mean, start[name].deviation ** 2
    # One probe of random signs gives the trace of the inverse Hessian over each effect.
    signs, probe = Streams(0).stream("probe").choice([-1.0, 1.0], design.size), None
    errors = dict.fromkeys(design.blocks, 0.0)
    for turn in range(_ROUNDS):
        gradient, information = likelihood(design.times(means), design.times(variances, 2))
        variances = 1 / (design.transposed_times(information, 2) + 1 / priors)
        solve = _solver(design, information, priors, variances)
        step = solve(design.transposed_times(gradient) - means / priors, None)
        means += step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        if turn < 2 and not start:  # the means are still far off
            continue
        probe = solve(signs / np.sqrt(priors), probe)
        moved = float(np.sqrt(np.mean(step**2 / variances))) / 5
        for name in design.random:
            block = design.blocks[name]
            prior = priors[block.start]
            learnt = (1 - signs[block] * probe[block] / np.sqrt(prior)).sum()
            weight = ((1 - variances[block] / prior) ** 2).sum() + _PRIOR_LEVELS
            excess = (means[block] ** 2).sum() + _PRIOR_LEVELS * _USUAL_SPREAD**2
            factor = np.clip(1 + (excess / prior - learnt - _PRIOR_LEVELS) / weight, 0.5, 1.8)
            priors[block] = np.clip(prior * factor, *np.square(SPREAD_RANGE))
            errors[name] = float((2 * weight) ** -0.5)
            moved = max(moved, abs(np.sqrt(priors[block.start]) - np.sqrt(prior)))
        if moved < _SETTLED:
            break
    variances = 1 / (design.transposed_times(information, 2) + 1 / priors)
    for place in (design.blocks[name].start for name in exact):
        variances[place] = solve(np.eye(1, design.size, place)[0], None, 200)[place]
    return {
        name: Posterior(
            means[block],
            np.sqrt(variances[block]),
            float(np.sqrt(priors[block].max(initial=0))),
            errors[name],
        )
        for name, block in design.blocks.items()
    }


def predictor(design: Design, effects: Mapping[str, Posterior]) -> tuple[Floats, Floats]:
    """Return the posterior mean and variance of each row's predictor."""
    means = np.concatenate([effects[name].mean for name in design.blocks])
    deviations = np.concatenate([effects[name].deviation for name in design.blocks])
    return design.times(means), design.times(deviations**2, 2)


def _solver(
    design: Design, information: Floats, priors: Floats, diagonal: Floats
) -> Callable[..., Floats]:
    shape = (design.size, design.size)
    hessian = LinearOperator(
        shape,
        lambda x: design.transposed_times(information * design.times(x)) + x / priors,
        dtype=float,
    )
    scaling = LinearOperator(shape, lambda x: diagonal * x, dtype=float)

    def solve(right: Floats, guess: Floats | None, most: int = 15) -> Floats:
        found: Floats = cg(hessian, right, guess, rtol=1e-3, maxiter=most, M=scaling)[0]
        return found

    return solve


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def _times(
    covariates: NDArray[np.float32],
    columns: NDArray[np.int32],
    starts: Ints,
    items: Ints,
    vectors: Vectors,
    weights: Floats,
    is_squared: bool,
) -> Floats:
    if is_squared:
        covariates, vectors = covariates**2, vectors**2
    by_row = np.empty(len(columns))
    for row in range(len(columns)):
        total = 0.0
        for index in range(covariates.shape[1]):
            total += covariates[row, index] * weights[index]
        for index in range(columns.shape[1]):
            total += weights[columns[row, index]]
        if len(starts):
            taste, vector = weights[starts[row] :], vectors[items[row]]
            for index in range(len(vector)):
                total += vector[index] * taste[index]
        by_row[row] = total
    return by_row


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def _transposed_times(
    covariates: NDArray[np.float32],
    columns: NDArray[np.int32],
    starts: Ints,
    items: Ints,
    vectors: Vectors,
    by_row: Floats,
    is_squared: bool,
    size: int,
) -> Floats:
    if is_squared:
        covariates, vectors = covariates**2, vectors**2
    sums = np.zeros(size)
    for row in range(len(columns)):
        value = by_row[row]
        for index in range(covariates.shape[1]):
            sums[index] += covariates[row, index] * value
        for index in range(columns.shape[1]):
            sums[columns[row, index]] += value
        if len(starts):
            taste, vector = sums[starts[row] :], vectors[items[row]]
            for index in range(len(vector)):
                taste[index] += vector[index] * value
    return sums
