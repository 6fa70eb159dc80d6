"""eval.tipping_points: where along an assumption a change crosses 0, or a guardrail's margin."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pipeline.evaluation.lines import ASSUMPTIONS, FEWEST_SEEDS, Line, lines_along_assumptions
from pipeline.evaluation.pairs import Pair
from pipeline.report.metrics import percent
from pipeline.simulation.arrays import Floats

Row = dict[str, Any]

_GRID = 1001


def tipping_rows(
    pair: Pair, drawn: Mapping[str, Floats], margin: float | None = None
) -> Iterator[Row]:
    """`drawn` has each parameter's value on the pair's seeds. With no margin, it is of the sign."""
    lines = lines_along_assumptions(pair, drawn, pair.scale.of(margin or 0))
    sides = {1: "Higher", -1: "Lower"}
    if margin and pair.scale.kind != "absolute":
        sides = {1: f"Above {percent(margin)}", -1: f"Below {percent(margin)}"}
    for name in (name for name in ASSUMPTIONS if name in drawn):
        values = drawn[name]
        yield (_without_a_line(pair, values) or _along(lines[name], sides)) | {
            "scenario": pair.scenario,
            "baseline": pair.baseline,
            "metric": pair.metric,
            "margin": margin,
            "parameter": name,
            "range_low": values.min(),
            "range_high": values.max(),
            "seeds": pair.count,
        }


def _without_a_line(pair: Pair, values: Floats) -> Row | None:
    if pair.count > 1 and not np.ptp(values):
        return _said("fixed", f"It is {values[0]:.3g} on every seed.")
    if pair.count < FEWEST_SEEDS:
        return _said("too_few_seeds", f"Too few seeds to tell: it takes {FEWEST_SEEDS} or more.")
    if not pair.changes.any():
        return _said("no_difference", "No seed differs from the baseline.")
    return None


def _along(line: Line, sides: Mapping[int, str]) -> Row:
    grid = np.linspace(line.low, line.high, _GRID)
    signs = line.signs(grid)
    if (crossing := line.crossing) is not None:
        return _crossing(crossing, grid, signs, sides)
    sign = 1 if line.height > 0 else -1
    if not (shown := grid[signs == sign]).size:
        return _said("unclear", "The seeds show neither a side nor a flip within the range.")
    span = f"{sides[sign]} from {shown[0]:.2f} to {shown[-1]:.2f}"
    if len(shown) == len(grid):
        return _said("holds", f"{span}: it does not flip within the range.")
    return _said("unclear", f"{span}. Elsewhere the seeds show neither a side nor a flip.")


def _crossing(value: float, grid: Floats, signs: Floats, sides: Mapping[int, str]) -> Row:
    """Its interval is Fieller's: the values at which the line's band holds the limit."""
    doubtful = np.append(grid[signs == 0], value)
    found = {"value": value, "ci_low": doubtful.min(), "ci_high": doubtful.max()}
    under, over = int(signs[0]), int(signs[-1])
    opening = f"{sides[over or under]} where it is {'over' if over else 'under'} about {value:.2f}"
    if under and over:
        return found | _said("flips", f"{opening}, and {sides[under].lower()} where under.")
    return found | _said("fades", f"{opening}. Beyond that, no reversal is shown.")


def _said(outcome: str, note: str) -> Row:
    return {"outcome": outcome, "note": note}
