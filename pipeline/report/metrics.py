"""The long-term metrics: their names in words, and how their numbers are written."""

from dataclasses import dataclass
from math import floor, log10

from pipeline.report.blocks import Number, Row

_ROUNDING_ERROR = 1e-12  # what is left of differences that cancel over seeds


@dataclass(frozen=True)
class Metric:
    label: str
    meaning: str = ""
    decimals: int = 3
    is_count: bool = False  # so that a change is also given in per cent
    suffix: str = ""  # its unit, in a sentence

    @property
    def in_sentence(self) -> str:
        return self.label[0].lower() + self.label[1:]

    def format(self, value: float | None, sign: str = "") -> str:
        if value is None:
            return "n/a"
        if abs(value) < _ROUNDING_ERROR:
            return f"{0:.{self.decimals}f}"
        if round(value, self.decimals) == 0:  # it must not read as no difference at all
            return f"{value:{sign}.{-floor(log10(abs(value)))}f}"
        return f"{value:{sign},.{self.decimals}f}"

    def cell(self, row: Row | None, column: str, interval: str = "ci", sign: str = "") -> Number:
        """A column of a row, with the margin of the interval in `interval`_low and _high."""
        row = row or {}
        low, high = row.get(f"{interval}_low"), row.get(f"{interval}_high")
        margin = "" if low is None or high is None else self.format((high - low) / 2)
        return Number(self.format(row.get(column), sign), margin)


VIEWER_METRICS = {
    "user_welfare": Metric("Watches", "All watches after the warm-up.", 0, is_count=True),
    "click_rate": Metric("Click rate", "Watches per item shown."),
    "genre_diversity": Metric(
        "Genres seen", "Entropy of the genres shown to a viewer, in bits.", suffix=" bits"
    ),
    "viewer_retention": Metric("Viewer retention", "The share of viewers who stay to the end."),
    "relevance_lost": Metric(
        "Relevance lost", "The share of the ranker's own score that re-ranking gave up."
    ),
}
CREATOR_METRICS = {
    "creator_retention": Metric("Creator retention", "The share of creators who stay to the end."),
    "exposure_gini": Metric("Exposure Gini", "0 if creators are shown equally, near 1 if one is."),
    "exposure_merit_gini": Metric("Merit Gini", "The same, for exposure over real popularity."),
    "worst_off_exposure": Metric(
        "Worst-off exposure", "The share of exposures that the least shown fifth of creators get."
    ),
    "supply_diversity": Metric(
        "Genres made", "Entropy of the genres that creators make, in bits.", suffix=" bits"
    ),
}
METRICS = VIEWER_METRICS | CREATOR_METRICS

PLAIN = Metric("")
FINE = Metric("", decimals=4)
WHOLE = Metric("", decimals=0)
