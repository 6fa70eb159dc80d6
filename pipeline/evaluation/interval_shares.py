"""eval.interval_shares: what the spread of a change over seeds is owed to.

A seed draws everything at once, so the parts are told apart by regression: each source's share is
the variance that a few summaries of it explain, beyond what as many would by chance.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import scipy

from pipeline.evaluation.lines import ASSUMPTIONS
from pipeline.evaluation.pairs import Pair
from pipeline.simulation.arrays import Floats

# Sources, and the summaries of each, are taken in this order for as long as the seeds allow.
SOURCES = {
    "responses": ASSUMPTIONS,
    "fitted_parameters": (
        "arrivals_per_day",
        "content_weight",
        "regular_upload_chance",
        "title_slope",
        "newcomer_return_chance",
        "late_interest",
    ),
    "cohort": ("cohort_uploads", "cohort_reward"),
}
_LEAST_FREEDOM = 4
_SEEDS_PER_SUMMARY = 3


def share_rows(pair: Pair, drawn: Mapping[str, Floats]) -> Iterator[dict[str, Any]]:
    """A source that the seeds are too few for has no share, and counts among the events."""
    if not drawn or not pair.deviation:
        return
    most = max(pair.count // _SEEDS_PER_SUMMARY, 2)
    varying = {
        source: [scipy.stats.zscore(drawn[name]) for name in names if np.ptp(drawn.get(name, 0))]
        for source, names in SOURCES.items()
    }
    varying["fitted_parameters"] = varying["fitted_parameters"][:most]
    told: dict[str, list[Floats]] = {}
    for source, columns in varying.items():
        if pair.count - 1 - sum(map(len, told.values())) - len(columns) < _LEAST_FREEDOM:
            break
        told[source] = columns
    noise, freedom = _unexplained(pair.changes, told)
    parts, p_values = {source: 0.0 for source, own in varying.items() if not own}, {}
    for source in (source for source, columns in told.items() if columns):
        without, more = _unexplained(pair.changes, told | {source: []})
        parts[source] = max(without - noise, 0.0)
        explained = (without * more - noise * freedom) / len(told[source])
        ratio = explained / noise if noise else np.inf
        p_values[source] = float(scipy.stats.f.sf(ratio, len(told[source]), freedom))
    parts["events"] = noise
    for source in (*SOURCES, "events"):
        yield {
            "scenario": pair.scenario,
            "baseline": pair.baseline,
            "metric": pair.metric,
            "source": source,
            "share": parts[source] / sum(parts.values()) if source in parts else None,
            "p_value": p_values.get(source),
            "seeds": pair.count,
        }


def _unexplained(differences: Floats, told: Mapping[str, list[Floats]]) -> tuple[float, int]:
    """The residual variance, and its degrees of freedom."""
    columns = [column for own in told.values() for column in own]
    design = np.column_stack([np.ones(len(differences)), *columns])
    residuals = differences - design @ np.linalg.lstsq(design, differences)[0]
    freedom = len(differences) - design.shape[1]
    return float(residuals @ residuals) / freedom, freedom
