"""How well predicted probabilities of a click came true."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pipeline.simulation.arrays import Flags, Floats, Ints

VIEWER = "viewer"
_BINS = 10
_SURE = 1e-6


def scores(
    probabilities: Mapping[str, Floats], clicked: Flags, users: Ints
) -> Iterator[dict[str, Any]]:
    """A row for each model, with its loss beside the viewer model's."""
    for model, own in probabilities.items():
        losses, bins = log_losses(own, clicked), _bins(own)
        excess = losses - log_losses(probabilities[VIEWER], clicked)
        # One viewer's impressions are not independent, so the error is over viewers.
        margin = 1.96 * np.linalg.norm(np.bincount(users, excess - excess.mean())) / len(own)
        yield {
            "model": model,
            "impressions": len(own),
            "viewers": len(np.unique(users)),
            "log_loss": losses.mean(),
            "excess_loss": excess.mean(),
            "ci_low": excess.mean() - margin,
            "ci_high": excess.mean() + margin,
            "calibration_error": np.abs(np.bincount(bins, own - clicked)).sum() / len(own),
            "predicted_rate": own.mean(),
            "real_rate": clicked.mean(),
        }


def calibration(
    probabilities: Mapping[str, Floats], clicked: Flags, users: Ints
) -> Iterator[dict[str, Any]]:
    for model, own in probabilities.items():
        bins = _bins(own)
        for number in np.unique(bins).tolist():
            rows = bins == number
            yield {
                "model": model,
                "tenth": number + 1,
                "impressions": int(rows.sum()),
                "viewers": len(np.unique(users[rows])),
                "predicted_rate": own[rows].mean(),
                "real_rate": clicked[rows].mean(),
            }


def log_losses(probabilities: Floats, clicked: Flags) -> Floats:
    probabilities = probabilities.clip(_SURE, 1 - _SURE)
    losses: Floats = -np.log(np.where(clicked, probabilities, 1 - probabilities))
    return losses


def share_with_error(wins: Floats, users: Ints) -> tuple[float | None, float | None]:
    """Return the mean, and its standard error over viewers."""
    if not len(wins):
        return None, None
    error = np.linalg.norm(np.bincount(users, wins - wins.mean())) / len(wins)
    return float(wins.mean()), float(error)


def _bins(probabilities: Floats) -> Ints:
    """Tenths by predicted chance. Equal chances share one."""
    bins: Ints = (
        np.searchsorted(np.sort(probabilities), probabilities) * _BINS // len(probabilities)
    )
    return bins
