"""From a table's header to its kind and our column names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.readers.cells import Rows
from pipeline.ingest.readers.names import SPELLINGS, known_names, name_of, plain
from pipeline.ingest.readers.survey_headers import RESPONDENT, survey_kind
from pipeline.ingest.rows import Kind, NotData, Unreadable
from pipeline.ingest.tables import INPUT_TABLES
from pipeline.ingest.values.ids import VIDEO_LINK

HEADER_ROWS = 30  # how far down a header is looked for

_ABOUT_A_CHANNEL = {"", "url", "channelurl", "description", "country", "videocount", "viewcount"}
_OF_A_LOG = re.compile(
    r"click|watch|dwell|impress|shown|skip|^play|^(event(type|name)?|action|label)$"
)
_SEARCH_RESULTS = {"idvideoid", "snippetresourceidvideoid"}
# These give the video only where they hold links to videos.
_LINKS = ("videourl", "videolink", "video", "pageurl", "webpageurl", "url", "link", "commenturl")
_LOOKED_AT = {*_LINKS, "time", "parent"}
_WHOLE_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d|\d{10}")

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
# Headers that only yt-dlp and youtube-comment-downloader write, beside times that they work out
# from text such as "1 year ago". `ie_key` marks an entry of a flat playlist.
_OF_APPROXIMATE_TIMES = {
    "comments": {"timeparsed", "timetext", "authorisuploader", "isfavorited"},
    "videos": {"timeparsed", "timetext", "iekey"},
}


@dataclass(frozen=True)
class Layout:
    kind: Kind
    names: list[str]  # the header's, made plain
    indexes: dict[str, int]  # of our columns in the header
    export: str | None
    has_clock: bool = False  # whether a `time` column holds the time of day
    has_approximate_times: bool = False

    @property
    def time(self) -> str:
        return "shown_at" if self.kind == "impressions" else "published_at"


def find_header(rows: Rows, columns: ColumnSettings) -> tuple[int, int]:
    """How many known names the likeliest header holds, and its index."""
    known = known_names(columns)
    named = [[name_of(cell, known) for cell in row if len(cell) < 200] for row in rows]
    surveys = [3 if survey_kind(row) or RESPONDENT in row else 0 for row in named]
    scores = list(map(max, (len(known.intersection(row)) for row in named), surveys))
    return (max(scores), scores.index(max(scores))) if scores else (0, 0)


def lay_out(header: Sequence[str], first_rows: Rows, columns: ColumnSettings) -> Layout:
    known, spelled = known_names(columns), list(map(plain, header))
    names = [name_of(cell, known) for cell in header]
    # A header that is spelled as we know it goes before one that only ends so.
    names = [own if name in spelled else name for name, own in zip(names, spelled, strict=True)]
    values = {name: _values(first_rows, at) for at, name in enumerate(names) if name in _LOOKED_AT}
    export, special = next(
        ((name, special) for name, marks, special in _EXPORTS if marks <= set(names)), (None, {})
    )
    links = [n for n in _LINKS if any(re.search(VIDEO_LINK, v) for v in values.get(n, []))]
    chosen = {ours: list(map(plain, theirs)) for ours, theirs in columns.headers().items()}
    found = {kind: _match(names, kind, chosen, special, links) for kind in SPELLINGS}
    if _SEARCH_RESULTS & set(names) and not found["videos"].keys() & {"genre", "category_id"}:
        raise NotData("holds search results or a playlist's entries, which lack a video's genre.")
    kind = "impressions" if _is_log(names, found) else _kind(names, found)
    if kind is None:
        raise Unreadable(
            f"is not a table of {' or '.join(reversed(SPELLINGS))}: {_describe(header)}. Map its "
            'headers under [columns], as in video_id = "its header", or move it out of raw/.'
        )
    indexes = found[kind]
    for index in indexes.values():
        if spelled.count(spelled[index]) > 1:
            raise Unreadable(f"has two columns named '{header[index]}'. Rename or remove one.")
    if kind == "comments" and set(names) == {"videoid", "commenttext", "likes", "replies"}:
        export = KAGGLE_COMMENTS
    times = values.get("time", [])
    has_clock = any(re.match(r"\d\d?:\d\d", time) for time in times)
    is_approximate = (
        not _OF_APPROXIMATE_TIMES.get(kind, set()).isdisjoint(names)
        or ("timestamp" in names and "root" in values.get("parent", []))  # as yt-dlp has them
        or (kind == "comments" and any(" ago" in time for time in times))
    )
    layout = Layout(kind, names, indexes, export, has_clock, is_approximate)
    is_day = layout.time in indexes and names[indexes[layout.time]] == "date"
    if is_day and layout.time not in chosen and times and all(map(_WHOLE_TIME.match, times)):
        indexes[layout.time] = names.index("time")
    _require(layout, header)
    return layout


def _values(rows: Rows, index: int) -> list[str]:
    return [cell.strip() for row in rows for cell in row[index : index + 1] if cell.strip()]


def _match(
    names: list[str],
    kind: Kind,
    chosen: dict[str, list[str]],
    special: dict[str, str],
    links: list[str],
) -> dict[str, int]:
    spellings = SPELLINGS[kind]
    taken = {name for ours in spellings for name in chosen.get(ours, [])}
    indexes = {}
    for ours, usual in spellings.items():
        usual = [*special.get(ours, "").split(), *usual]
        if ours == "video_id":  # a link is surer than a bare `id`, which may be a row's number
            usual = [usual[0], *links, *usual[1:]]
        for name in chosen.get(ours, []) + usual:
            if name in names and (name not in taken or name in chosen.get(ours, [])):
                indexes[ours] = names.index(name)
                break
    return indexes


def _is_log(names: list[str], found: dict[Kind, dict[str, int]]) -> bool:
    """Whether its rows are things shown. Read as comments, each would be an interaction."""
    log, comments, videos = found["impressions"], found["comments"], found["videos"]
    if "comment_id" in comments and names[comments["comment_id"]] != "id":
        return False
    describes = videos.keys() & {"genre", "category_id", "title"}
    is_said = comments.keys() & {"text", "parent_id", "author_name"}
    has_outcome = log.keys() & INPUT_TABLES["impressions"].needs[-1]
    if "viewer_id" not in log or log["viewer_id"] in videos.values():
        return bool(has_outcome and "video_id" in log and not describes and not is_said)
    if names[log["viewer_id"]] == "authorid":
        return bool(has_outcome and not describes and not is_said)
    is_shown = log.keys() & {"position", "slate_id", "arm"} or any(map(_OF_A_LOG.search, names))
    return bool(has_outcome or (is_shown and not is_said and not describes))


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
    telling = [index for ours, index in channels.items() if ours != "created_at"]
    unknown = [name for index, name in enumerate(names) if index not in telling]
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
