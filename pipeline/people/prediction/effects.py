"""The size of an experiment's effect, and how well agents' effects follow people's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.simulation.arrays import Floats

NO_VARIANCE = "the answers have no variance"
TOO_FEW = "an arm has fewer than two answers"

_NEGLIGIBLE = 1e-9  # of the answers' size: what rounding leaves of no variance
_FEWEST_FOR_CORRELATION = 3


@dataclass(frozen=True, kw_only=True)
class Effect:
    effect_size: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    control_mean: float | None
    treatment_mean: float | None
    control_people: int
    treatment_people: int
    undefined_reason: str | None = None

    @property
    def is_established(self) -> bool:
        return (self.ci_low or 0) > 0 or (self.ci_high or 0) < 0


def effect(control: Floats, treatment: Floats) -> Effect:
    """Cohen's d with the pooled deviation, and its interval (Hedges and Olkin, 1985).

    An arm has a row for each person: their answer, and its variance if it is the mean of a
    distribution. People give draws and not means, so d would be inflated without that variance.
    """
    from scipy.special import stdtrit  # slow to import

    arms = (control, treatment)
    sizes = [len(arm) for arm in arms]
    means = [float(arm[:, 0].mean()) if len(arm) else None for arm in arms]

    def result(ends: Sequence[float | None] = (None,) * 3, reason: str | None = None) -> Effect:
        return Effect(
            effect_size=ends[0],
            ci_low=ends[1],
            ci_high=ends[2],
            control_mean=means[0],
            treatment_mean=means[1],
            control_people=sizes[0],
            treatment_people=sizes[1],
            undefined_reason=reason,
        )

    if min(sizes) < 2:
        return result(reason=TOO_FEW)
    both, freedom = np.concatenate(arms), sum(sizes) - 2
    between = sum(len(arm) * arm[:, 0].var() for arm in arms) / freedom
    variance = between + both[:, 1].mean()
    if np.sqrt(variance) <= _NEGLIGIBLE * np.abs(both[:, 0]).max():
        return result(reason=NO_VARIANCE)
    d = float((treatment[:, 0].mean() - control[:, 0].mean()) / np.sqrt(variance))
    error = np.sqrt(between / variance * (1 / sizes[0] + 1 / sizes[1]) + d**2 / (2 * sum(sizes)))
    margin = float(stdtrit(freedom, 0.975) * error)
    return result((d, d - margin, d + margin))


@dataclass(frozen=True)
class Replication:
    experiments: int
    undefined: int
    same_sign: int
    replicated: int
    correlation: float | None
    exaggeration: float | None
    mean_absolute_error: float | None


def replication(pairs: Sequence[tuple[Effect, Effect]]) -> Replication:
    """From people's effect and the agents' in each experiment where people's is defined."""
    defined = [(real, own) for real, own in pairs if own.effect_size is not None]
    people, agents = np.array([[e.effect_size for e in p] for p in defined], float).reshape(-1, 2).T
    agrees = people * agents > 0
    varies = len(defined) >= _FEWEST_FOR_CORRELATION and np.ptp(people) and np.ptp(agents)
    return Replication(
        experiments=len(pairs),
        undefined=len(pairs) - len(defined),
        same_sign=int(agrees.sum()),
        replicated=sum(o.is_established for (_, o), a in zip(defined, agrees, strict=True) if a),
        correlation=float(np.corrcoef(people, agents)[0, 1]) if varies else None,
        exaggeration=float(abs(agents).sum() / abs(people).sum()) if people.any() else None,
        mean_absolute_error=float(abs(agents - people).mean()) if defined else None,
    )
