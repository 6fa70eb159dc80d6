"""The position curve of a log: from its random arm, or else with controls."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.simulation.arrays import Floats
from pipeline.world.clicks.position import Cells, PositionCurve, fit_position
from pipeline.world.log.queries import Log

FEWEST_RANDOM_CLICKS = 100  # with fewer, a slot's error is larger than the confounding

_FEWEST_CLICKS = 20
_FEWEST_IN_A_SLOT = 20  # impressions
_MOST_ROWS = 1_000_000
_GROUPINGS = ("age", "video", "creator", "viewer", "viewer and genre", "viewer and creator")


@dataclass(frozen=True)
class Position:
    rows: list[dict[str, Any]]  # of models.position_effect
    early_factors: Floats  # fitted without the held-out period
    early_rates: Floats  # of clicks, by slot

    @property
    def is_from_a_random_arm(self) -> bool:
        return any(not row["is_confounded"] for row in self.rows)


NO_POSITION = Position([], np.ones(0), np.ones(0))


def measure_position(log: Log) -> Position:
    counts = log.columns("slot_counts", test_from=log.test_from)
    every = _cells(counts, ())
    is_filled = np.bincount(every.slots, every.shown) >= _FEWEST_IN_A_SLOT
    slots = int(np.argmin([*is_filled, False]))  # up to the first that is not
    if slots < 2 or every.clicks.sum() < _FEWEST_CLICKS:
        return NO_POSITION
    random = every.where(counts["is_random"] & (every.slots < slots))
    is_random = bool(random.clicks.sum() >= FEWEST_RANDOM_CLICKS and 0 in random.slots)
    if is_random:
        rows, cells, wanted = counts, every, counts["is_random"]
        slots = int(random.slots.max()) + 1
    else:
        last = log.last_viewer(_MOST_ROWS)
        rows = log.columns("slot_cells", test_from=log.test_from, last_viewer=last)
        cells, wanted = _cells(rows, _GROUPINGS), True
    wanted = wanted & (cells.slots < slots)
    if slots < 2 or not cells.clicks[wanted].any():
        return NO_POSITION
    curve = fit_position(cells.where(wanted), slots)
    early = fit_position(cells.where(wanted & ~rows["is_late"]), slots)
    before = every.where(~counts["is_late"])
    rates = (np.bincount(before.slots, before.clicks) + 0.5) / (
        np.bincount(before.slots, before.shown) + 1
    )
    return Position(_rows(curve, cells.where(wanted), is_random), early.factors, rates)


def _cells(columns: dict[str, Any], groupings: tuple[str, ...]) -> Cells:
    groups = {name: columns[name] for name in groupings}
    return Cells(columns["slot"], columns["part"], columns["shown"], columns["clicks"], groups)


def _rows(curve: PositionCurve, cells: Cells, is_random: bool) -> list[dict[str, Any]]:
    controlled = f"controlled for {', '.join(curve.controls)}" if curve.controls else "no controls"
    method = "random arm" if is_random else f"{controlled}; still confounded with relevance"
    return [
        {
            "position": slot + 1,
            "factor": curve.factors[slot],
            "ci_low": curve.low[slot],
            "ci_high": curve.high[slot],
            "impressions": int(cells.shown[cells.slots == slot].sum()),
            "clicks": int(cells.clicks[cells.slots == slot].sum()),
            "is_confounded": not is_random,
            "method": method,
        }
        for slot in range(len(curve.factors))
    ]
