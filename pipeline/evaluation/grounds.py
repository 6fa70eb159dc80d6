"""What a verdict of the fitted world rests on, from models.world."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from pipeline.evaluation.candidates import Candidate
from pipeline.evaluation.rule import Finding

_MOSTLY = 0.5
_WELL_ABOVE = 0.1  # of all impressions
# reward_association is about newcomers who upload again, which these two responses govern.
_CREATORS_RESPONSES = ("reward_response", "exit_response")


@dataclass(frozen=True)
class Grounds:
    world: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # rows, by parameter

    @property
    def rests_on(self) -> str:
        return "log" if self._value("log_impressions") > 0 else "comments"

    def caveats(self, candidate: Candidate, findings: Sequence[Finding]) -> Iterator[str]:
        if self.rests_on == "log":
            yield "It rests on an impression log."
        else:
            yield "It rests on comments, with no impression log."
        ours, theirs = candidate.unlogged_share or 0, candidate.baseline_unlogged_share or 0
        if ours > _MOSTLY and ours - theirs >= _WELL_ABOVE:
            yield (
                f"Of its impressions, {ours:.0%} are of a kind that the log never showed, against "
                f"{theirs:.0%} of its baseline's, so its interval is wider."
            )
        is_assumed = self.world.get("watch_length_power", {}).get("source") == "assumed"
        if is_assumed and any(finding.metric.name == "watch_time" for finding in findings):
            yield "Watch time rests on an assumption: how the share watched falls with length."
        association = self._value("reward_association")
        assumed = [candidate.draws[name] for name in _CREATORS_RESPONSES if name in candidate.draws]
        if any(association * fmean(by_seed.values()) < 0 for by_seed in assumed):
            way = "less" if association < 0 else "more"
            yield (
                f"In the data, newcomers with more reward return {way} often, the opposite of the "
                "responses assumed."
            )

    def _value(self, parameter: str) -> float:
        return float(self.world.get(parameter, {}).get("value") or 0)
