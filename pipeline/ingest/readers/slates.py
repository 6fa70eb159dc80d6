"""A slate in one row: a list of the videos shown, and one of the clicks or of each outcome."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest.readers.cells import Sample, simple
from pipeline.ingest.readers.drafts import draft_of
from pipeline.ingest.rows import Batch, Doubt, Source
from pipeline.ingest.values import ids
from pipeline.ingest.values.measures import parse_flag

_ITEM = "(video|item|article|content|news|product|post)"
_SEEN = "(shown|inview|displayed|served|impressed|impression|recommended|slate)"
_SHOWN = re.compile(
    rf"{_ITEM}(ids|s|idlist|list)|{_ITEM}?(ids|s)?{_SEEN}|{_SEEN}{_ITEM}?(ids|s|list)|recs|recommendations"
)
_CLICKED = re.compile(
    rf"{_ITEM}(ids?|s)?clicked|(clicked|click|selected){_ITEM}?(ids?|s|list|flags|labels)?|labels?"
)
_PER_VIDEO = {
    "position": ("positions", "ranks", "slots"),
    "watch_seconds": ("watchtimes", "playtimes", "dwelltimes"),
    "watch_ms": (),
    "watch_minutes": (),
}
_LISTED = re.compile(r"[\[{(].*[\]})]", re.DOTALL)
_JOINED = re.compile(r"\S\s*[,|; ]\s*\S")
_LABELLED = re.compile(r"(\S+-[01]\s+)+\S+-[01]")  # N1-0 N2-1
_NOT_CLICKS = pa.array(["0", "false", "False"])


def find_columns(sample: Sample, log: dict[str, int]) -> bool:
    """Return whether each row is a slate, and if so put its lists' columns in `log`."""
    if "viewer_id" not in log:
        return False
    named = (at for at, name in enumerate(sample.names) if _SHOWN.fullmatch(name))
    listed = next((at for at in named if _holds_lists(sample, at, is_named=True)), None)
    clicks = (at for at, name in enumerate(sample.names) if _CLICKED.fullmatch(name))
    clicked, video = log.get("clicked", next(clicks, None)), log.get("video_id")
    # An id may hold a space or a comma, but then its outcome is a plain yes or no.
    has_lists = any(parse_flag(value) is None for value in sample.values(clicked) if value != "0")
    if video is not None and _holds_lists(sample, video, is_named=has_lists or video == listed):
        listed = video
    elif listed is None or (video is not None and (clicked is not None or "event" in log)):
        return False
    elif video is not None:
        raise Doubt(
            f"has a video in {sample.quoted(video)} and a list in {sample.quoted(listed)}. If that "
            f'video was clicked among those, set video_id = "{sample.header[listed].strip()}" '
            f'and clicked = "{sample.header[video].strip()}" under [columns].',
            draft_of("impressions", sample, log | {"video_id": listed, "clicked": video}),
        )
    log["video_id"] = listed
    if clicked is not None:
        log["clicked"] = clicked
    for ours, plurals in _PER_VIDEO.items():
        if (at := sample.find(*plurals)) is not None:
            log.setdefault(ours, at)
    return True


def has_labels(sample: Sample, log: dict[str, int]) -> bool:
    """Whether each id in the list ends in its outcome, as in MIND."""
    return "clicked" not in log and any(
        map(_LABELLED.fullmatch, sample.values(log.get("video_id")))
    )


def one_row_each(source: Source, sample: Sample, log: dict[str, int], slates: Batch) -> Batch:
    """Return a row for each video shown. It keeps the place of its slate's row."""

    def doubt(what: str) -> Doubt:
        shown = f"{{{log['video_id']}}}"
        shown = f"string_split({shown}, ',')" if source.separator else shown
        own = {"video_id": f"unnest({shown})", "position": f"generate_subscripts({shown}, 1)"}
        return Doubt(
            f"lists a slate in each row of {sample.quoted(log['video_id'])}, but {what}.",
            draft_of("impressions", sample, log, "", clicked="", **own),
        )

    if any(re.match(r"\[\s*[\[{]", value) for value in sample.values(log["video_id"])):
        raise doubt("as records, and not as ids")
    if "clicked_at" in log:
        raise doubt(f"{sample.quoted(log['clicked_at'])} does not say which video was clicked")
    sizes, videos = _split(slates.columns["video_id"], least=1)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    given = {
        name: each for name, each in slates.columns.items() if name not in ("video_id", "clicked")
    }
    columns = {name: each.take(rows) for name, each in given.items() if name not in _PER_VIDEO}
    if has_labels(sample, log):
        parts = pc.extract_regex(videos, r"^(?P<id>.+)-(?P<label>[01])$")
        videos, columns["clicked"] = pc.struct_field(parts, "id"), pc.struct_field(parts, "label")
    columns["video_id"] = videos = ids.as_ids(videos)
    if "clicked" in slates.columns:
        clicked, is_stray = _clicks(slates.columns["clicked"], sizes, videos)
        # Positions or a plain yes match no id, so a few strays are faults and many are a doubt.
        if 2 * is_stray.sum() > max(pc.sum(clicked).as_py() or 0, 1):
            raise doubt(
                f"{sample.quoted(log['clicked'])} holds neither ids from it nor an outcome for each"
            )
        faults = pc.if_else(pa.array(is_stray[rows]), "a clicked video is not in its slate", None)
        columns |= {"clicked": clicked, "fault": pc.coalesce(columns.get("fault", faults), faults)}
    for name in given.keys() & _PER_VIDEO.keys():
        if _holds_lists(sample, log[name], is_named=True) or pa.types.is_nested(given[name].type):
            own_sizes, values = _split(given[name])
            if ((own_sizes != sizes) & (own_sizes > 0)).any():
                raise doubt(f"the lists in {sample.quoted(log[name])} are of other lengths")
            places = np.cumsum(own_sizes[rows] > 0) - 1
            columns[name] = values.take(pa.array(places, mask=own_sizes[rows] == 0))
        elif name != "position" and "clicked" in slates.columns:  # it is that of a lone click
            is_clicked = columns["clicked"].to_numpy(zero_copy_only=False)
            is_lone = is_clicked & (np.bincount(rows, is_clicked)[rows] == 1)
            columns[name] = given[name].take(pa.array(rows, mask=~is_lone))
        else:
            raise doubt(f"{sample.quoted(log[name])} has one value for the whole slate")
    if "position" not in columns:
        columns["position"] = pa.array(np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows] + 1)
        source.notes.add("Each row is a slate, and a video's place in its list is its position.")
    return Batch(slates.kind, columns, slates.unit, slates.positions.take(rows))


def _holds_lists(sample: Sample, index: int, *, is_named: bool) -> bool:
    values = sample.values(index)
    is_bracketed = any(_LISTED.fullmatch(v) and (v[0] == "[" or "," in v) for v in values)
    is_joined = any(_JOINED.search(v) and not re.fullmatch(r"\d+,0+", v) for v in values)
    return is_bracketed or any(map(_LABELLED.fullmatch, values)) or (is_named and is_joined)


def _split(column: pa.Array, least: int = 0) -> tuple[np.ndarray, pa.Array]:
    """Return the length of each list, and all their entries as text. A null pads one to `least`."""
    if not pa.types.is_nested(column.type):
        texts = pc.utf8_trim(simple(column).cast(pa.string()), "[]{}() \t\r\n")
        texts = ids.without_placeholders(pc.if_else(pc.equal(texts, ""), None, texts))
        marks = (mark for mark in "|;," if pc.match_substring(texts, mark).true_count)
        mark = next(marks, None)
        column = pc.split_pattern(texts, mark) if mark else pc.utf8_split_whitespace(texts)
    sizes = pc.list_value_length(column).fill_null(0).to_numpy()
    entries = pc.utf8_trim(simple(column.flatten()).cast(pa.string()), "\"' \t\r\n")
    if least and not sizes.all():
        is_padding = np.repeat(sizes == 0, sizes := np.maximum(sizes, least))
        entries = entries.take(pa.array(np.cumsum(~is_padding) - 1, mask=is_padding))
    return sizes, entries


def _clicks(column: pa.Array, sizes: np.ndarray, videos: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Return whether each video was clicked, and whether each slate has a click on none of its."""
    own_sizes, entries = _split(column)
    coded = entries.fill_null("0").dictionary_encode()
    if (own_sizes == sizes).mean() > 0.5:
        flags = pa.array(map(parse_flag, coded.dictionary.to_pylist()), pa.bool_())
        if not flags.null_count:
            fits = np.repeat(own_sizes == sizes, sizes)
            outcomes = np.zeros(len(videos), bool)
            given = flags.take(coded.indices).to_numpy(zero_copy_only=False)
            outcomes[fits] = given[np.repeat(own_sizes == sizes, own_sizes)]
            return pa.array(outcomes), (own_sizes != sizes) & (own_sizes > 0)
    entries = ids.as_ids(entries)
    codes = pa.concat_arrays([videos, entries]).dictionary_encode(null_encoding="encode")
    slates = np.repeat(np.tile(np.arange(len(sizes)), 2), np.concatenate([sizes, own_sizes]))
    pairs = slates * len(codes.dictionary) + codes.indices.to_numpy()
    shown, taken = pairs[: len(videos)], pairs[len(videos) :]
    # A video that stands twice in a slate was still clicked once.
    clicked = np.zeros(len(videos), bool)
    hits = np.flatnonzero(np.isin(shown, taken))
    clicked[hits[np.unique(shown[hits], return_index=True)[1]]] = True
    is_given = pc.and_not(entries.is_valid(), pc.is_in(entries, _NOT_CLICKS))
    is_stray = is_given.to_numpy(zero_copy_only=False) & ~np.isin(taken, shown[hits])
    return pa.array(clicked), np.bincount(slates[len(videos) :], is_stray, len(sizes)) > 0
