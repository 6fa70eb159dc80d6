"""Event streams: one column says whether a row is an impression, a click or a watch's progress.

sql/clean/join_events.sql joins them, since a click may lie in another file than its impression.
"""

import re
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest.readers.cells import Sample, simple
from pipeline.ingest.readers.drafts import draft_of
from pipeline.ingest.rows import OTHER_EVENT, Batch, Doubt, Source
from pipeline.storage.database import literal

# `view`, `read` and `skip` are left out: each is a showing on one platform, a watch on another.
_WORDS = {
    "impression": "impression impressions impressed imp show shown exposure expose exposed served "
    "display displayed inview viewlist listviewed",
    "click": "click clicks clicked tap tapped select selected",
    "progress": "progress ping pageping heartbeat watch watched watching watchtime watchprogress "
    "watchping play played playing playprogress start started pause paused resume resumed seek "
    "stop stopped end ended complete completed finish finished",
    "other": "other like liked dislike unlike share shared comment commented follow unfollow "
    "subscribe subscribed unsubscribe save saved favorite favourite bookmark rate rating search "
    "scroll login logout signup purchase addtocart pageview pageviewed screenview sessionstart "
    "sessionend firstvisit firstopen appopen userengagement identify",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_SUBJECTS = {"video", "item", "content", "feed", "card", "tile", "thumbnail", "rec", "article"}
_SUBJECTS |= {"recommendation", "product", "post", "media", "player", "playback", "event"}
_VAGUE_HEADERS = {"action", "type", "activity", "kind", "verb", "behavior", "behaviour", "evt"}
_A_NAME = re.compile(r"[A-Za-z_.:-]{1,30}( [A-Za-z]+){0,2}")
_MOST_NAMED = 8


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> str | None:
    """Return impression, click, progress or other, and None for a name that is not certain."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]", name[:80])
    return _MEANINGS.get("".join(w for w in map(str.lower, words) if w not in _SUBJECTS))


def has_known_event(sample: Sample, index: int) -> bool:
    return any(meaning_of(value) not in (None, "other") for value in sample.values(index))


def find_column(
    source: Source, sample: Sample, log: dict[str, int], texts: set[int], *, is_mapped: bool
) -> None:
    """Set `log["event"]` if the table is an event stream, and remove it if it is not.

    `texts` are the columns of comments and titles, which may hold any word.
    """
    named = log.pop("event", None)
    if source.event_header in sample.header:
        found: int | None = sample.header.index(source.event_header)
    else:
        found = named if is_mapped else _likeliest(sample, log, texts, named)
    if found is not None:
        log["event"], source.event_header = found, sample.header[found]
        if log.get("clicked") == found:
            del log["clicked"]


def _likeliest(
    sample: Sample, log: dict[str, int], texts: set[int], named: int | None
) -> int | None:
    if not log.keys() & {"viewer_id", "shown_at"}:
        return None
    free = [
        at
        for at in range(len(sample.names))
        if at == log.get("clicked") or at not in {*log.values(), *texts}
    ]
    meanings = {at: [meaning_of(value) for value in sample.values(at)] for at in free}
    for at in sorted(free, key=lambda at: at != named):
        is_mostly_known = 2 * meanings[at].count(None) <= len(meanings[at])
        if "impression" in meanings[at] and (at == named or is_mostly_known):
            return at
    if "clicked" in log:  # then each row is whole, unless all of them only follow an impression
        follows = named in meanings and {*meanings[named]} in (
            {"click"},
            {"progress"},
            {"click", "progress"},
        )
        return named if follows else None
    return named if named is not None else next((at for at in free if _hints(sample, at)), None)


def _hints(sample: Sample, index: int) -> bool:
    """Whether its values speak of clicks or, under a header such as `type`, of watching."""
    values, is_vague = sample.values(index), sample.names[index] in _VAGUE_HEADERS
    if not all(_A_NAME.fullmatch(value) for value in values):
        return False
    if is_vague and has_known_event(sample, index):
        return True
    words = "click|impress|view|seen|shown|watch|play|ping" if is_vague else "click|impress"
    return any(re.search(words, value.lower()) for value in values)


def name_events(sample: Sample, indexes: dict[str, int], batch: Batch) -> None:
    """Put each event's meaning in place of its name. Likes and the like become rejects."""
    if "event" not in batch.columns:
        return
    coded = simple(batch.columns["event"]).cast(pa.string()).fill_null("").dictionary_encode()
    names = [name.strip() for name in coded.dictionary.to_pylist()]
    if any(name and not meaning_of(name) for name in names):
        raise _unknown_events(sample, indexes, sorted(filter(None, set(names))))
    meanings = list(map(meaning_of, names))
    reasons = [{None: "no event", "other": OTHER_EVENT}.get(meaning) for meaning in meanings]
    faults = pa.array(reasons, pa.string()).take(coded.indices)
    batch.columns["event"] = pa.array(meanings, pa.string()).take(coded.indices)
    batch.columns["fault"] = pc.coalesce(batch.columns.get("fault", faults), faults)


def _unknown_events(sample: Sample, indexes: dict[str, int], names: list[str]) -> Doubt:
    # A row that is out of line could put an id here, and a message is stored.
    names = [name for name in names if re.fullmatch(r"[^\d@{}]{1,40}|\d", name)]
    unknown = [name for name in names if not meaning_of(name)][:_MOST_NAMED]
    at = indexes["event"]
    cases = "".join(f" when {literal(name)} then 'other'" for name in unknown)
    text = f"{{{at}}}::varchar"
    return Doubt(
        f"looks like an event stream, but {sample.quoted(at)} has events whose meaning is not "
        f"certain: {', '.join(unknown) or 'numbers or ids'}. A query must rename each to "
        "impression, click, progress or other, or leave the column out.",
        draft_of(
            "impressions",
            sample,
            indexes,
            event=f"case {text}{cases} else {text} end" if cases else text,
        ),
    )
