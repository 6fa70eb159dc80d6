"""What would settle an open verdict: more seeds, or knowing the value of an assumption."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from pipeline.evaluation.lines import FEWEST_SEEDS, Line
from pipeline.evaluation.pairs import LEVEL
from pipeline.evaluation.rule import Finding
from pipeline.simulation.arrays import Floats, Ints

SEED_COUNTS = np.array([3, 5, 8, 10, 15, 20, 30, 50, 100, 200, 500, 1000])
_EVEN_ODDS = 0.5

Draws = Mapping[str, Mapping[int, float]]  # each seed's value, by assumption


def seeds_to_settle(findings: Sequence[Finding], candidates: int) -> int | None:
    """The fewest of SEED_COUNTS, in all, that are more likely than not to give ship or hold.

    A power calculation takes the difference as known, and so asks for millions of seeds whenever
    it happens to come out near 0. This averages over what the difference and its spread may be.
    """
    counts = SEED_COUNTS[max(f.pair.count for f in findings if f.pair) < SEED_COUNTS]
    passing, failing = np.array(
        [_probabilities(f, counts, LEVEL / candidates if f.is_primary else LEVEL) for f in findings]
    ).transpose(1, 0, 2)
    settled = passing.prod(axis=0) + 1 - (1 - failing).prod(axis=0)
    enough = counts[settled >= _EVEN_ODDS]
    return int(enough[0]) if len(enough) else None


def _probabilities(finding: Finding, counts: Ints, level: float) -> tuple[Floats, Floats]:
    """Of passing and of failing with each count, by the predictive t distribution."""
    pair = finding.pair
    assert pair is not None
    slack = finding.slack(pair.mean)
    if not pair.deviation:
        is_shown = [not finding.is_primary or pair.p_value_on(n) <= level for n in counts.tolist()]
        shown = np.array(is_shown, dtype=float)
        return shown * (slack >= 0), shown * (slack < 0)
    needed = stats.t.isf(level / 2, counts - 1) / np.sqrt(counts)
    doubt, effect = np.sqrt(1 / pair.count - 1 / counts), slack / pair.deviation
    freedom = pair.count - 1
    return stats.t.sf((needed - effect) / doubt, freedom), stats.t.sf(
        (needed + effect) / doubt, freedom
    )


@dataclass(frozen=True)
class Turn:
    assumption: str
    value: float
    passes_above: bool


def turning_point(finding: Finding, draws: Draws) -> Turn | None:
    """An assumption that explains the seeds' differences, and takes them across the limit."""
    pair = finding.pair
    if not pair or pair.count < FEWEST_SEEDS or not pair.deviation:
        return None
    slack = np.array([finding.slack(difference) for difference in pair.differences.tolist()])
    drawn = {name: np.array([own[s] for s in pair.seeds.tolist()]) for name, own in draws.items()}
    for assumption, values in drawn.items():
        if not (width := np.ptp(values)):
            continue
        line = Line.fit(slack, drawn, assumption)
        if line.slopes(LEVEL / len(draws)):
            crossing = line.crossing
            # One at the very edge leaves nearly the whole range on one side.
            if values.min() + width / 10 < crossing < values.max() - width / 10:
                return Turn(assumption, float(crossing), bool(line.slope > 0))
    return None
