"""What would settle an open verdict: more seeds, or knowing the value of an assumption."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from pipeline.evaluation.candidates import Candidate
from pipeline.evaluation.lines import lines_along_assumptions
from pipeline.evaluation.pairs import LEVEL, t_margin
from pipeline.evaluation.rule import Finding
from pipeline.simulation.arrays import Floats, Ints

SEED_COUNTS = np.array([3, 5, 8, 10, 15, 20, 30, 50, 100, 200, 500, 1000])


def seeds_to_settle(findings: Sequence[Finding]) -> tuple[int | None, int | None]:
    """Return the fewest of SEED_COUNTS that give ship or hold with probability 0.5, and 0.9.

    A power calculation takes the change as known, and so asks for millions of seeds whenever it
    happens to come out near 0. This averages over what the change and its spread may be.
    """
    counts = SEED_COUNTS[max(f.pair.count for f in findings if f.pair) < SEED_COUNTS]
    passing, failing = np.array([_probabilities(f, counts) for f in findings]).transpose(1, 0, 2)
    settled = passing.prod(axis=0) + 1 - (1 - failing).prod(axis=0)
    even, likely = (next(iter(counts[settled >= p].tolist()), None) for p in (0.5, 0.9))
    return even, likely


def _probabilities(finding: Finding, counts: Ints) -> tuple[Floats, Floats]:
    """Of passing and of failing with each count, by the predictive t distribution."""
    pair, slack, level = finding.pair, finding.slack, finding.level
    assert pair is not None
    if not pair.deviation:
        is_shown = [not finding.is_primary or pair.p_value_on(n) <= level for n in counts.tolist()]
        shown = np.array(is_shown, dtype=float)
        return shown * (slack >= 0), shown * (slack < 0)
    doubt = np.sqrt(1 / pair.count - 1 / counts)

    def probability(effect: float, level: float) -> Floats:
        # As in `Pair.p_value_on`: a change within the simulator's error of a margin stays open.
        allowed = pair.model_error * finding.limit / (t_margin(counts) * np.sqrt(counts))
        error = np.hypot(pair.error_on(counts), allowed)
        needed = t_margin(counts, level) * np.sqrt(counts) * error / pair.deviation
        return np.asarray(stdtr(pair.count - 1, (effect - needed) / doubt))

    effect = slack / pair.deviation
    return probability(effect, level), probability(-effect, level if finding.is_primary else LEVEL)


@dataclass(frozen=True)
class Turn:
    assumption: str
    value: float
    passes_above: bool
    is_shown_to_fail: bool  # at one end of the range
    width: float  # of the range


def turning_point(finding: Finding, candidate: Candidate) -> Turn | None:
    """The assumption that best explains the seeds' changes, and takes them across the limit."""
    if not (pair := finding.pair):
        return None
    lines = lines_along_assumptions(pair, candidate.drawn(pair), finding.limit)
    for assumption, line in sorted(lines.items(), key=lambda entry: -entry[1].explained):
        edge = (line.high - line.low) / 10
        # One at the very edge leaves nearly the whole range on one side.
        if (
            crossing := line.crossing
        ) is not None and line.low + edge < crossing < line.high - edge:
            sign, ends = finding.metric.sign, line.signs(np.array([line.low, line.high]))
            fails = -sign in ends.tolist()
            return Turn(assumption, crossing, sign * line.slope > 0, fails, line.high - line.low)
    return None
