"""eval.tipping_points: the response at which a difference from the baseline changes its sign."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pipeline.evaluation.lines import FEWEST_SEEDS, Line
from pipeline.evaluation.pairs import Pair
from pipeline.simulation.arrays import Floats

Row = dict[str, Any]

RESPONSES = ("reward_response", "viewer_response")
_GRID = 1001


def tipping_rows(pair: Pair, drawn: Mapping[str, Floats]) -> Iterator[Row]:
    """`drawn` has each parameter's value on the pair's seeds."""
    responses = {name: drawn[name] for name in RESPONSES if name in drawn}
    for name, values in responses.items():
        outcome = _outcome(pair, responses, name)
        yield outcome | {
            "scenario": pair.scenario,
            "baseline": pair.baseline,
            "metric": pair.metric,
            "parameter": name,
            "range_low": values.min(),
            "range_high": values.max(),
            "seeds": pair.count,
        }


def _outcome(pair: Pair, responses: Mapping[str, Floats], name: str) -> Row:
    values = responses[name]
    if pair.count > 1 and not np.ptp(values):
        return _said("fixed", f"It is {values[0]:.3g} on every seed; give it a range to vary it.")
    if pair.count < FEWEST_SEEDS:
        return _said("too_few_seeds", f"Too few seeds to tell: it takes {FEWEST_SEEDS} or more.")
    if not pair.differences.any():
        return _said("no_difference", "No seed differs from the baseline.")
    line = Line.fit(pair.differences, responses, name)
    grid = np.linspace(values.min(), values.max(), _GRID)
    signs = line.signs(grid)
    is_crossed = pair.deviation and line.slopes() and grid[0] <= line.crossing <= grid[-1]
    if is_crossed and (signs[0] or signs[-1]):
        return _crossing(line, grid, signs)
    if signs.all():
        span = f"from {grid[0]:.2f} to {grid[-1]:.2f}"
        return _said("holds", f"{_side(signs[0])} {span}: it does not flip within the range.")
    if not (shown := grid[signs == np.sign(line.height)]).size:
        return _said("unclear", "The seeds show neither a difference nor a flip within the range.")
    return _said(
        "unclear",
        f"{_side(line.height)} from {shown[0]:.2f} to {shown[-1]:.2f}. Elsewhere the seeds show "
        "neither a difference nor a flip.",
    )


def _crossing(line: Line, grid: Floats, signs: Floats) -> Row:
    """Its interval is Fieller's: the values at which the line's band holds 0."""
    doubtful = np.append(grid[signs == 0], line.crossing)
    found = {"value": line.crossing, "ci_low": doubtful.min(), "ci_high": doubtful.max()}
    side, where = (_side(signs[-1]), "over") if signs[-1] else (_side(signs[0]), "under")
    opening = f"{side} where it is {where} about {line.crossing:.2f}"
    if signs[0] and signs[-1]:
        return found | _said("flips", f"{opening}, and {_side(signs[0]).lower()} where under.")
    return found | _said("fades", f"{opening}. There the difference fades, with no reversal shown.")


def _side(sign: float) -> str:
    return "Higher" if sign > 0 else "Lower"


def _said(outcome: str, note: str) -> Row:
    return {"outcome": outcome, "note": note}
