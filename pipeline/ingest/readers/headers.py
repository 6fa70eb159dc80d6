"""From a table's header to its kind and our column names."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from pipeline.ingest.readers.survey_headers import survey_kind
from pipeline.ingest.rows import Kind, Unreadable
from pipeline.input_tables import INPUT_TABLES
from pipeline.settings.columns import ColumnSettings

HEADER_ROWS = 30  # how far down a header is looked for

_SPELLINGS = {
    kind: {column.name: column.headers for column in table.columns if column.headers}
    for kind, table in INPUT_TABLES.items()
}
_KNOWN = {name for kind in _SPELLINGS.values() for names in kind.values() for name in names.split()}
_ABOUT_A_CHANNEL = {"", "url", "channelurl", "description", "country", "videocount", "viewcount"}

# Exports told by these headers, with the columns that mean something else in them.
TAKEOUT, DOWNLOADER = "takeout", "youtube-comment-downloader"
KAGGLE_VIDEOS, KAGGLE_COMMENTS = "kaggle trending", "kaggle comments"
_EXPORTS: list[tuple[str, set[str], dict[str, str]]] = [
    (TAKEOUT, {"commentcreatetimestamp", "channelid"}, {"author_id": "channelid"}),
    (DOWNLOADER, {"cid", "channel", "votes"}, {"author_id": "channel"}),
    ("youtube data tools", {"isreply", "isreplyto"}, {}),
    ("youtube data tools", {"videocategoryid", "videotitle"}, {}),
    (KAGGLE_VIDEOS, {"trendingdate"}, {}),
]


@dataclass(frozen=True)
class Layout:
    kind: Kind
    indexes: dict[str, int]  # of our columns in the header
    export: str | None


@lru_cache(maxsize=4096)
def plain(header: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


def find_header(rows: Sequence[Sequence[str]], columns: ColumnSettings) -> tuple[int, int]:
    """How many known names the likeliest header holds, and its index."""
    known = _KNOWN | {plain(name) for names in columns.headers().values() for name in names}
    named = [[plain(cell) for cell in row if len(cell) < 200] for row in rows]
    scores = [max(len(known.intersection(row)), 3 if survey_kind(row) else 0) for row in named]
    return (max(scores), scores.index(max(scores))) if scores else (0, 0)


def lay_out(header: Sequence[str], columns: ColumnSettings) -> Layout:
    names = [plain(cell) for cell in header]
    export, special = next(
        ((name, special) for name, marks, special in _EXPORTS if marks <= set(names)), (None, {})
    )
    chosen = {ours: list(map(plain, theirs)) for ours, theirs in columns.headers().items()}
    found = {kind: _match(names, kind, chosen, special) for kind in _SPELLINGS}
    kind = _kind(names, found)
    if kind is None:
        raise Unreadable(
            f"is not a table of comments, videos or channels: {_describe(header)}. Map its headers "
            'under [columns], as in video_id = "its header", or move it out of raw/.'
        )
    indexes = found[kind]
    for index in indexes.values():
        if names.count(names[index]) > 1:
            raise Unreadable(f"has two columns named '{header[index]}'. Rename or remove one.")
    if kind == "comments" and set(names) == {"videoid", "commenttext", "likes", "replies"}:
        export = KAGGLE_COMMENTS
    layout = Layout(kind, indexes, export)
    _require(layout, header)
    return layout


def _match(
    names: list[str], kind: Kind, chosen: dict[str, list[str]], special: dict[str, str]
) -> dict[str, int]:
    spellings = _SPELLINGS[kind]
    taken = {name for ours in spellings for name in chosen.get(ours, [])}
    indexes = {}
    for ours, usual in spellings.items():
        free = [name for name in f"{special.get(ours, '')} {usual}".split() if name not in taken]
        name = next((name for name in chosen.get(ours, []) + free if name in names), None)
        if name is not None:
            indexes[ours] = names.index(name)
    return indexes


def _kind(names: list[str], found: dict[Kind, dict[str, int]]) -> Kind | None:
    comments, videos, channels = found["comments"], found["videos"], found["channels"]
    has_genre = bool(videos.keys() & {"genre", "category_id"})
    has_video = "video_id" in comments
    # A header that a table of videos would use too proves nothing.
    own = {ours for ours, index in comments.items() if index not in videos.values()}
    if "comment_id" in own and names[comments["comment_id"]] != "id":
        return "comments"
    if has_genre and "title" in videos and "text" not in own and "channel_id" not in videos:
        return "videos"  # its author, if it has one, is the channel
    if "author_id" in own:
        return "comments"
    if "subscriber_count" in channels and not has_video:
        return "channels"
    if has_genre and not {"text", "author_name"} <= comments.keys():
        return "videos"
    if comments.keys() & {"text", "author_name", "parent_id"}:
        return "comments"
    if has_video:
        is_videos = videos.keys() & {"channel_id", "title"} and "author_id" not in comments
        return "videos" if is_videos else "comments"
    # With several unknown columns, this may well be a table of videos under other headers.
    unknown = [n for i, n in enumerate(names) if i not in channels.values()]
    if "channel_id" in videos and len(set(unknown) - _ABOUT_A_CHANNEL) <= 1:
        return "channels"
    return None


def _require(layout: Layout, header: Sequence[str]) -> None:
    needs = INPUT_TABLES[layout.kind].needs
    missing = [group for group in needs if not layout.indexes.keys() & group]
    if not missing or layout.export == KAGGLE_COMMENTS:
        return
    what = " and no ".join(" or ".join(group) for group in missing)
    fix = " and ".join(f'{group[0]} = "its header"' for group in missing)
    effect = (
        " Comments with no commenter cannot give interactions." if "author_id" in missing[0] else ""
    )
    raise Unreadable(
        f"holds {layout.kind} but has no {what} column: {_describe(header)}.{effect} "
        f"If the column has another name, set {fix} under [columns]."
    )


def _describe(header: Sequence[str]) -> str:
    """Lists the header, unless it may be a row of data, which can hold a commenter's name."""
    if not "".join(header).strip():
        return f"it has no header in its first {HEADER_ROWS} lines"
    if any(re.search(r"\d{4}|^@|^UC[\w-]{22}|.{60}", cell) for cell in header):
        return "its first row looks like data, not like a header"
    return "its columns are " + ", ".join(cell.strip() for cell in header[:30] if cell.strip())
