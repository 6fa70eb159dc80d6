"""Tells a table's kind from the columns that it has, or says why that is not certain."""

import re
from collections.abc import Collection

from pipeline.ingest.readers import events
from pipeline.ingest.readers.cells import Sample
from pipeline.ingest.readers.clocks import holds_only_dates
from pipeline.ingest.readers.drafts import draft_of
from pipeline.ingest.rows import Doubt, Kind, NotData, Source, Unreadable
from pipeline.ingest.tables import INPUT_TABLES

Found = dict[Kind, dict[str, int]]  # the index of each of our columns, were it of that kind

_ABOUT_A_CHANNEL = {"", "url", "channelurl", "description", "country", "videocount", "viewcount"}
_OF_A_LOG = re.compile(
    r"click|watch|dwell|impress|shown|skip|^play|^(event(type|name)?|action|label)$"
)
_OF_A_VIDEO = re.compile(
    r"upload|duration|^(video)?views?(count|cnt)?$|^(show|share|comment)s?(count|cnt|num)$"
)
_OF_A_COMMENT = re.compile(r"comment(er(id)?|\w*at|date)|replies\w*|children")
_ROW_OR_CLOCK = re.compile(r"|unnamed\d+|index|time")
_SEARCH_RESULTS = {"idvideoid", "snippetresourceidvideoid"}
_NOT_INPUTS = {
    "livechatid": "holds live chats, which are not read as comments.",
    "playlistvideocreationtimestamp": "lists a playlist's videos.",
    "timeadded": "lists a playlist's videos.",
}
_OF_CHANGES = {"_hoodie_commit_time": "a Hudi table", "_change_type": "a Delta table's change feed"}


def kind_of(
    source: Source,
    sample: Sample,
    found: Found,
    mapped: Collection[str],
    *,
    is_known: bool,
    has_slates: bool,
) -> Kind | None:
    """`is_known` says that it is a tool's export, or lies within another table's rows."""
    _refuse_other_tables(sample, found)
    if has_slates or _is_log(sample, found):
        return "impressions"
    kind = _kind(sample.names, found)
    if (
        kind == "comments"
        and not is_known
        and "author_id" not in mapped
        and "author_name" not in mapped
    ):
        _require_comments(source, sample, found)
    return kind


def _refuse_other_tables(sample: Sample, found: Found) -> None:
    if _SEARCH_RESULTS & set(sample.names) and not found["videos"].keys() & {
        "genre",
        "category_id",
    }:
        raise NotData("holds search results or a playlist's entries, which lack a video's genre.")
    for name in _NOT_INPUTS.keys() & set(sample.names):
        if "viewer_id" not in found["impressions"] and "genre" not in found["videos"]:
            raise NotData(_NOT_INPUTS[name])
    has_rows = any(each.keys() & {"video_id", "viewer_id"} for each in found.values())
    if "playlistid" in sample.names and not has_rows:
        raise NotData("lists playlists.")
    for name in _OF_CHANGES.keys() & set(sample.header):
        raise Unreadable(
            f"is part of {_OF_CHANGES[name]}, which also holds rows that were deleted or replaced. "
            f"Export the table's current rows without the column {name}."
        )


def _is_log(sample: Sample, found: Found) -> bool:
    """Whether its rows are things shown. Read as comments, each would be an interaction."""
    log, comments, videos = found["impressions"], found["comments"], found["videos"]
    names = sample.names
    is_stream = "event" in log and events.has_known_event(sample, log["event"])
    if "comment_id" in comments and names[comments["comment_id"]] != "id" and not is_stream:
        return False
    describes = videos.keys() & {"genre", "category_id", "title"}
    is_said = comments.keys() & {"text", "parent_id"}
    has_outcome = is_stream or log.keys() & {*INPUT_TABLES["impressions"].needs[-1]} - {"event"}
    if "viewer_id" not in log or log["viewer_id"] in videos.values():
        # A table of videos may total their clicks, but does not say that one was clicked.
        is_event = is_stream or ("clicked" in log and names[log["clicked"]] != "clicks")
        return bool(
            has_outcome and "video_id" in log and (is_event or not describes) and not is_said
        )
    is_shown = log.keys() & {"position", "slate_id", "arm", "event"} or any(
        map(_OF_A_LOG.search, names)
    )
    return bool(has_outcome or (is_shown and not is_said and not describes))


def _require_comments(source: Source, sample: Sample, found: Found) -> None:
    """A person, a video and a time may as well be a click, an impression, or a creator's day."""
    comments, names = found["comments"], sample.names
    person = comments.get("author_id", comments.get("author_name"))
    has_own_id = "comment_id" in comments and names[comments["comment_id"]] != "id"
    is_named = re.search(
        r"(?i)comment|repl(y|ies)", f"{source.path.parent.name}/{source.path.name}"
    )
    if person is None or has_own_id or is_named or comments.keys() & {"text", "parent_id"}:
        return
    if any(map(_OF_A_COMMENT.fullmatch, names)):
        return
    settle = (
        f'If each row is a comment, set author_id = "{sample.header[person].strip()}" under '
        '[columns], or put "comments" in its name.'
    )
    if not names[person].startswith("author"):
        raise Doubt(
            f"has a person, but nothing that says whether a row is a comment, a click or a video "
            f"that was only shown. {settle} If it is a log, set viewer_id and clicked there.",
            draft_of("impressions", sample, {"viewer_id": person} | found["impressions"]),
        )
    # Under our own name for the time, only a telling column raises doubt. Otherwise any does.
    time = comments.get("published_at")
    is_ours = time is None or names[time] == "publishedat"
    has_days = time is not None and names[time] == "date" and "time" not in names
    has_days = has_days and holds_only_dates(sample, time)
    of_a_log = {found["impressions"].get(ours) for ours in ("position", "slate_id", "arm")}
    used = {names[at] for at in comments.values()}
    for at, name in enumerate(names):
        is_other = name not in used and not _ROW_OR_CLOCK.fullmatch(name)
        is_telling = at in of_a_log or _OF_A_VIDEO.search(name) or _OF_A_LOG.search(name)
        if (is_other and (is_telling or not is_ours)) or (at == time and has_days):
            raise Doubt(
                f"has no comment's id or text, and has {sample.quoted(at)}, so it may be a log, or "
                f"may describe videos by {sample.quoted(person)}. If you do not need it, "
                f"move it out of raw/. {settle}",
                draft_of("videos", sample, {"channel_id": person} | found["videos"]),
            )


def _kind(names: list[str], found: Found) -> Kind | None:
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
