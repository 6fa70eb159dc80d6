"""A conditional logit: each option's score is a weighted sum of its features, plus a constant."""

from dataclasses import dataclass

import numpy as np
import scipy

from pipeline.simulation.arrays import Flags, Floats, Ints

# The deviations of Gaussian priors. They are fixed, not tuned, so no split can leak through them.
_WEIGHT_PRIOR = 2.0
_CONSTANT_PRIOR = 0.5


@dataclass(frozen=True)
class Choices:
    features: Floats  # feature x option x choice
    offered: Flags  # option x choice
    chosen: Ints

    def take(self, which: Flags) -> "Choices":
        return Choices(
            self.features.compress(which, axis=2),
            self.offered.compress(which, axis=1),
            self.chosen[which],
        )


def probabilities(choices: Choices, weights: Floats, constants: Floats) -> Floats:
    """Option x choice."""
    # einsum, not BLAS, whose sums depend on the number of cores.
    scores = np.einsum("f,foc->oc", weights, choices.features) + constants[:, None]
    scores[~choices.offered] = -np.inf
    odds: Floats = np.exp(scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


def fit_logit(choices: Choices) -> tuple[Floats, Floats]:
    """The most probable weights by feature, and constants by option."""
    features, options, count = choices.features.shape
    priors = np.repeat([_WEIGHT_PRIOR, _CONSTANT_PRIOR], [features, options])
    picked = (choices.chosen, np.arange(count))

    def loss_and_gradient(values: Floats) -> tuple[float, Floats]:
        errors = probabilities(choices, values[:features], values[features:])
        loss = -np.log(np.maximum(errors[picked], np.finfo(float).tiny)).sum()
        errors[picked] -= 1
        slopes = [np.einsum("foc,oc->f", choices.features, errors), errors.sum(axis=1)]
        penalty = ((values / priors) ** 2).sum() / 2
        return float(loss + penalty), np.concatenate(slopes) + values / priors**2

    start = np.zeros(features + options)
    found = scipy.optimize.minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxcor": 50}
    )
    return found.x[:features], found.x[features:]
