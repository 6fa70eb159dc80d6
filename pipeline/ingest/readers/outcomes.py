"""Makes sure that a log's row is one showing, and that its outcome is the log's own."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest.readers.cells import Sample, simple
from pipeline.ingest.readers.drafts import draft_of
from pipeline.ingest.rows import Batch, Doubt
from pipeline.ingest.values.measures import parse_flag
from pipeline.ingest.values.times import possible_time

_TALLY = "(?:n|num|numberof|total|count|cnt|sum)"
_SHOWINGS = re.compile(
    rf"{_TALLY}(impression|impr?|show|shown|exposure)s?|(impression|impr?|show|shown|exposure)s?{_TALLY}"
    r"|impressions?|n|count|cnt|imps|impr|shows|exposures|timesshown|timesseen"
)
# Beside a yes or no for each row, these are more likely to describe the video.
_OTHER_TOTALS = re.compile(
    rf"{_TALLY}|{_TALLY}?(view|play|click|event|session|watche)s|(play|click|event|watch)s?{_TALLY}"
)
_AN_OUTCOME = re.compile(
    r"click|tapped|^(is|was|has|did)?(tap|selected|opened|played|engaged|converted)$"
    r"|^(label|target|y|outcome|reward|response|feedback|validplay|longview|effectiveview)$"
)
_NO_TIME = r"^\s*(0|1970-01-01.*|0001-01-01.*|0000-00-00.*)\s*$"  # what databases put for none


def find_click_time(sample: Sample, log: dict[str, int]) -> None:
    """Take a `clicked` that holds times as `clicked_at`. A yes or no goes before a time."""
    if "clicked" not in log:
        return
    values = sample.values(log["clicked"])
    is_named = not values and re.search(r"(edat|time|stamp)$", sample.names[log["clicked"]])
    if is_named or any(map(possible_time, values)):
        log["clicked_at"] = log.pop("clicked")
    else:
        log.pop("clicked_at", None)


def complete_click_times(batch: Batch) -> None:
    """A row with no time of a click was not clicked, however long it played."""
    times = batch.columns["clicked_at"]
    if not pa.types.is_timestamp(times.type):
        times = times.cast(pa.string())
        batch.columns["clicked_at"] = pc.if_else(
            pc.match_substring_regex(times, _NO_TIME), None, times
        )
    batch.columns["clicked"] = pa.repeat(False, len(batch))


def require_certain(sample: Sample, log: dict[str, int], *, has_slates: bool) -> None:
    """Before a watch time is taken for the outcome, ask about any column that may be it."""
    if has_slates or log.keys() & {"clicked", "clicked_at", "event"}:
        return
    for at, name in enumerate(sample.names):
        is_flag = all(parse_flag(value) is not None for value in sample.values(at))
        if at not in log.values() and _AN_OUTCOME.search(name) and is_flag:
            raise Doubt(
                f"has no clicked column, so any watch time would count as a click, but "
                f"{sample.quoted(at)} may be the outcome. If it is, set clicked = "
                f'"{sample.header[at].strip()}" under [columns]; if not, leave it out.',
                draft_of("impressions", sample, log, clicked=f"{{{at}}}"),
            )


def refuse_totals(
    sample: Sample, log: dict[str, int], cells: Sequence[pa.Array], *, has_slates: bool
) -> None:
    """Every row is looked at, since most pairs of viewer and video have a total of 1."""
    if has_slates:
        return
    clicked = log.get("clicked")
    is_single = log.keys() & {"event", "clicked_at"} or (
        clicked is not None and sample.names[clicked] != "clicks"
    )
    is_by_day = sample.names[log["shown_at"]] == "date"
    counts = [
        at
        for at, name in enumerate(sample.names)
        if at not in log.values()
        and (
            _SHOWINGS.fullmatch(name)
            or ((is_by_day or not is_single) and _OTHER_TOTALS.fullmatch(name))
        )
    ]
    for at in [*counts, *([] if clicked is None else [clicked])]:
        if _has_total(cells[at]):
            own = {} if clicked is None else {"clicked": f"try_cast({{{clicked}}} as double) > 0"}
            raise Doubt(
                f"has counts above 1 in {sample.quoted(at)}, so a row may be a total of several "
                "impressions. Totals cannot be split into what was shown when: export one row for "
                "each video shown. Use a query only if each row is one showing already.",
                draft_of("impressions", sample, log, "", **own),
            )


def _has_total(column: pa.Array) -> bool:
    texts = simple(column).unique().cast(pa.string())
    return bool(
        pc.match_substring_regex(texts, r"^\s*([2-9]|[1-9][\d,]*\d)([.,]0+)?\s*$").true_count
    )
