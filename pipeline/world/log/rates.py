"""The click rate, the length of a watch, and how often viewers come."""

from collections.abc import Iterator

import numpy as np
import scipy

from pipeline.simulation.arrays import Floats
from pipeline.world.log.queries import Log
from pipeline.world.parameters import Parameter


def measure_rates(log: Log) -> Iterator[Parameter]:
    """Only those that the log can tell."""
    totals, has_skips = log.columns("totals"), log.has_skips
    if totals["clicks"].any():
        note = "Clicks or watches over impressions, in the log."
        name = "click_rate" if has_skips else "click_rate_of_clicked_slates"
        note += "" if has_skips else " It holds only slates with a click, so runs do not use this."
        yield _ratio(name, totals["clicks"], totals["shown"], note)
    if totals["watches"].any():
        note = "The mean of a watch, in the log."
        yield _ratio("watch_seconds", totals["seconds"], totals["watches"], note)
    if totals["visits"].any() and log.days > 1:
        note = "The share of the log's days on which a simulated viewer was shown anything."
        note += "" if has_skips else " Too low, as visits with no click were not logged."
        yield _ratio("viewer_activity", totals["visits"], totals["visitors"] * log.days, note)


def _ratio(name: str, above: Floats, below: Floats, note: str) -> Parameter:
    """From the sums of each set of viewers, which also give its error."""
    value, parts = float(above.sum() / below.sum()), int(np.count_nonzero(below))
    if parts < 2:
        return Parameter(name, value, None, None, "measured", note)
    error = np.linalg.norm(above - value * below) / below.sum() * np.sqrt(parts / (parts - 1))
    margin = float(scipy.stats.t.ppf(0.975, parts - 1) * error)
    return Parameter(name, value, max(value - margin, 0), value + margin, "measured", note)
