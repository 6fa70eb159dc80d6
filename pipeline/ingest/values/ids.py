"""Ids as files hold them: inside an address, or replaced by a word for "none"."""

import pyarrow as pa
import pyarrow.compute as pc

VIDEO_LINK = (
    r"(?i)^\s*(?:(?:https?://)?(?:[\w-]+\.)*(?:youtu\.be|youtube(?:-nocookie)?\.com))?/"
    r"(?:watch/?\?(?:\S*[&;])?v=|(?:shorts|embed|live|v)/|video/)?(?P<id>[\w-]{11})(?:[?&#/]|\s*$)"
)
_WITH_QUERY = r"^\s*(?P<id>[\w-]{11})[?&]\w+="  # what is left by a split at "v="
_ON_YOUTUBE = r"(?i)^\s*(?:https?://)?(?:[\w-]+\.)*(?:youtu\.be|youtube\.com)/"
_CHANNEL_LINK = r"youtube\.com/channel/(?P<id>UC[\w-]{22})"
_REAL_AUTHOR = r"UC[\w-]{22}|@"

# What R, pandas, databases and JavaScript write. Case matters: Nan and Na are people's names.
_WRITTEN_FOR_NOTHING = [
    *("NA", "N/A", "n/a", "<NA>", "nan", "NaN", "None", "null", "NULL", "\\N", "undefined"),
    *(
        "[deleted]",
        "[removed]",
        "(null)",
        "<null>",
        "<nil>",
        "(not set)",
        "(none)",
        "\\\\N",
        "ᴺᵁᴸᴸ",
    ),
    "00000000-0000-0000-0000-000000000000",
]
_WORDS_FOR_NO_ID = [
    *("na", "n.a.", "nan", "nat", "n/a", "none", "null", "nil", "false", "-", "--", "?", ".", "-1"),
    *("unknown", "missing", "deleted", "anonymous", "anon", "guest", "empty", "unavailable"),
    *("not available", "not found", "no data", "logged out", "no id", "no author", "no user"),
    *(
        f"{word} {whose}id"
        for word in ("no", "unknown", "missing")
        for whose in ("", "author ", "channel ", "user ", "video ", "author channel ")
    ),
    *(f"{word} {who}" for word in ("unknown", "deleted", "no") for who in ("user", "channel")),
]
_NO_ID = {
    spelling.replace(" ", joint)
    for word in _WORDS_FOR_NO_ID
    for spelling in (word, word.upper(), word.title(), word.capitalize())
    for joint in (" ", "_", "-", "")
}
_NO_ID |= {word.replace("Id", "ID").replace(" id", " ID") for word in _NO_ID}
_NO_ID |= {word[0].lower() + word[1:] for word in _NO_ID}


def _padded(words: set[str]) -> pa.Array:
    return pa.array(
        sorted({form.format(w) for w in words for form in ("{}", " {}", " {} ", "{} ")})
    )


_NO_IDS, _NO_NAMES = _padded({*_NO_ID, *_WRITTEN_FOR_NOTHING}), _padded({*_WRITTEN_FOR_NOTHING})


def as_ids(column: pa.Array) -> pa.Array:
    """Return ids as text, with 11.0 as 11: pandas and warehouses write whole numbers so."""
    column = column.cast(pa.string())
    if holds_any(column, b".,"):
        column = pc.replace_substring_regex(column, r"^\s*(-?\d+)(?:\.0+|,00?)\s*$", r"\1")
    return without_placeholders(column)


def without_placeholders(column: pa.Array, *, holds_names: bool = False) -> pa.Array:
    """Otherwise all the strangers with no id would be one person."""
    return _emptied(column, pc.is_in(column, _NO_NAMES if holds_names else _NO_IDS))


def without_shared_ids(ids: pa.Array, names: pa.Array) -> pa.Array:
    """Finds a tool's own marker: among YouTube's ids, another value that several names share."""
    is_real = pc.match_substring_regex(ids, _REAL_AUTHOR)
    if not (is_real.true_count and is_real.false_count):
        return ids
    others = pa.table({"id": ids, "name": names}).filter(pc.invert(is_real))
    counts = others.group_by("id", use_threads=False).aggregate([("name", "count_distinct")])
    shared = counts.filter(pc.field("name_count_distinct") > 1)["id"]
    return _emptied(ids, pc.is_in(ids, shared.combine_chunks()))


def video_ids(column: pa.Array) -> pa.Array:
    """A link to a channel or a playlist names no video. Other sites' addresses stay as ids."""
    if not holds_any(column, b"/?&"):
        return column
    others = _emptied(column, pc.match_substring_regex(column, _ON_YOUTUBE))
    return pc.coalesce(_extract(column, VIDEO_LINK), _extract(column, _WITH_QUERY), others)


def channel_ids(column: pa.Array) -> pa.Array:
    return pc.coalesce(_extract(column, _CHANNEL_LINK), column)


def _extract(column: pa.Array, pattern: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(column, pattern), "id")


def holds_any(column: pa.Array, marks: bytes) -> bool:
    """A look at all its bytes at once, which is far quicker than a pattern on each value."""
    buffer = column.buffers()[-1]
    return buffer is not None and any(map(bytes(buffer).__contains__, marks))


def _emptied(column: pa.Array, where: pa.Array) -> pa.Array:
    return pc.if_else(where, None, column) if where.true_count else column
