"""The upload model: who uploads on a day, how many videos, and how many creators join."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pipeline.simulation.arrays import Floats
from pipeline.world.parameters import Parameter
from pipeline.world.uploads import defaults, examples
from pipeline.world.uploads.arrivals import fit_arrivals
from pipeline.world.uploads.batches import fit_batches
from pipeline.world.uploads.estimate import Estimate
from pipeline.world.uploads.features import FEATURES
from pipeline.world.uploads.hazard import fit_hazard
from pipeline.world.uploads.history import UploadHistory

# Raise this with any change that alters a fit or a draw.
UPLOAD_MODEL_VERSION = 2

ARRIVAL_NOTES = {"arrivals_per_day": "Creators who upload for the first time, a day"}
BATCH_NOTES = {
    "upload_extra_videos": "Videos beyond the first on a newcomer's upload day",
    "upload_extra_videos_weight": "How many of a creator's own upload days that mean counts as",
}
HAZARD_NOTES = {
    f"upload_{name}": f"Weight in the daily log-odds of an upload: {meaning}"
    for name, meaning in FEATURES.items()
}


@dataclass(frozen=True, eq=False)
class UploadModel:
    hazard: Estimate
    log_batches: Estimate
    log_arrivals: Estimate

    @classmethod
    def fit(cls, history: UploadHistory) -> Self:
        """Small data is shrunk toward the defaults, and too little gives just those."""
        if not history.can_be_fitted:
            creators = len(history.first_days) or history.creator_count
            return cls(defaults.UNFITTED_HAZARD, defaults.BATCHES, defaults.arrivals(creators))
        return cls(
            fit_hazard(history, defaults.HAZARD),
            fit_batches(history, defaults.BATCHES),
            fit_arrivals(history),
        )

    @property
    def arrivals_per_day(self) -> float:
        return float(np.exp(self.log_arrivals.values[0]))

    def draw(self, rng: np.random.Generator) -> Self:
        """A model whose parameters are drawn from their uncertainty."""
        return replace(self, **{name: part.draw(rng) for name, part in vars(self).items()})

    def parameters(self) -> list[Parameter]:
        implied = examples.log_hazards(self.hazard)
        return [
            *_listed(ARRIVAL_NOTES, self.log_arrivals, np.exp),
            *_listed(examples.NOTES, implied, examples.chance),
            *_listed(BATCH_NOTES, self.log_batches, np.exp),
            *_listed(HAZARD_NOTES, self.hazard, np.asarray),
        ]

    def as_dict(self) -> dict[str, Any]:
        return {name: part.as_dict() for name, part in vars(self).items()}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        return cls(**{name: Estimate.from_dict(part) for name, part in saved.items()})


def _listed(
    notes: dict[str, str], estimate: Estimate, in_units: Callable[[Floats], Floats]
) -> list[Parameter]:
    rows = in_units(np.column_stack([estimate.values, *estimate.interval()])).tolist()
    return [
        Parameter(name, value, low, high, "measured", f"{note}.")
        if measured
        else Parameter(
            name,
            value,
            low,
            high,
            "assumed",
            f"{note}. The data says too little, so this rests on a default.",
        )
        for (name, note), (value, low, high), measured in zip(
            notes.items(), rows, estimate.measured, strict=True
        )
    ]
