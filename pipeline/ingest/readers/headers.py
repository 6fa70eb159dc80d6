"""From a table's header to its kind and our column names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.readers import events, kinds, outcomes, slates
from pipeline.ingest.readers.cells import Rows, Sample
from pipeline.ingest.readers.clocks import choose_time
from pipeline.ingest.readers.drafts import draft_of, is_data
from pipeline.ingest.readers.names import SPELLINGS, known_names, name_of, plain
from pipeline.ingest.readers.survey_headers import RESPONDENT, survey_kind
from pipeline.ingest.rows import Doubt, Kind, Source, Unreadable
from pipeline.ingest.tables import INPUT_TABLES
from pipeline.ingest.values.ids import VIDEO_LINK

HEADER_ROWS = 30  # how far down a header is looked for

# These give the video only where they hold links to videos.
_LINKS = ("videourl", "videolink", "video", "pageurl", "webpageurl", "url", "link", "commenturl")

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
    sample: Sample
    indexes: dict[str, int]  # of our columns in the header
    mapped: set[str]  # those that the user named under [columns]
    export: str | None
    has_clock: bool = False  # whether a `time` column holds the time of day
    has_approximate_times: bool = False
    has_slates: bool = False  # whether a row lists several videos

    @property
    def names(self) -> list[str]:
        return self.sample.names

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


def lay_out(source: Source, header: Sequence[str], first_rows: Rows, *, is_nested: bool) -> Layout:
    """Raise `Doubt` unless the table's kind and the meaning of its columns are certain."""
    known, spelled = known_names(source.columns), list(map(plain, header))
    names = [name_of(cell, known) for cell in header]
    # A header that is spelled as we know it goes before one that only ends so.
    names = [own if name in spelled else name for name, own in zip(names, spelled, strict=True)]
    sample = Sample(header, names, first_rows)
    export, special = next(
        ((name, special) for name, marks, special in _EXPORTS if marks <= set(names)), (None, {})
    )
    links = [
        n for n in _LINKS if any(re.search(VIDEO_LINK, v) for v in sample.values(sample.find(n)))
    ]
    chosen = _chosen(source, names)
    found = {kind: _match(names, kind, chosen, special, links) for kind in SPELLINGS}
    texts = {*found["comments"].values(), *found["videos"].values()}
    events.find_column(source, sample, found["impressions"], texts, is_mapped="event" in chosen)
    has_slates = slates.find_columns(sample, found["impressions"])
    kind: Kind | None
    if source.query and not is_nested:
        kind = source.query.kind
    else:
        is_known = bool(export or is_nested)
        kind = kinds.kind_of(
            source, sample, found, chosen, is_known=is_known, has_slates=has_slates
        )
    if kind is None:
        raise Doubt(
            f"is not a table of {' or '.join(reversed(SPELLINGS))}: {_describe(header)}. Map its "
            'headers under [columns], as in video_id = "its header", or move it out of raw/.',
            draft_of("impressions", sample, found["impressions"]),
        )
    indexes = found[kind]
    for index in indexes.values():
        if spelled.count(spelled[index]) > 1:
            raise Unreadable(f"has two columns named '{header[index]}'. Rename or remove one.")
    if kind == "comments" and set(names) == {"videoid", "commenttext", "likes", "replies"}:
        export = KAGGLE_COMMENTS
    # Under this name a video has a count, or the comments themselves.
    counted = sample.values(at := sample.find("comments"))
    if kind == "videos" and at is not None and counted and all(v[0].isdigit() for v in counted):
        indexes.setdefault("comment_count", at)
    times = sample.values(sample.find("time"))
    has_clock = any(re.match(r"\d\d?:\d\d", time) for time in times)
    is_approximate = (
        not _OF_APPROXIMATE_TIMES.get(kind, set()).isdisjoint(names)
        or ("timestamp" in names and "root" in sample.values(sample.find("parent")))  # yt-dlp's
        or (kind == "comments" and any(" ago" in time for time in times))
    )
    mapped = {ours for ours, at in indexes.items() if names[at] in chosen.get(ours, [])}
    has_slates = has_slates and kind == "impressions"
    layout = Layout(kind, sample, indexes, mapped, export, has_clock, is_approximate, has_slates)
    if kind == "impressions" and not has_slates:
        outcomes.find_click_time(sample, indexes)
    _require(layout, source)
    if kind in ("impressions", "comments") and layout.time not in mapped and not has_clock:
        choose_time(source, sample, kind, indexes)
    if kind == "impressions":
        outcomes.require_certain(sample, indexes, has_slates=has_slates)
    return layout


def _chosen(source: Source, names: list[str]) -> dict[str, list[str]]:
    """Return the headers of [columns] that the table has. A query's own names go before those."""
    chosen = {
        ours: [name for name in map(plain, theirs) if name in names]
        for ours, theirs in source.columns.headers().items()
        if not (source.query and plain(ours) in names)
    }
    return {ours: theirs for ours, theirs in chosen.items() if theirs}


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


def _require(layout: Layout, source: Source) -> None:
    given = {
        *layout.indexes,
        *(["clicked"] if slates.has_labels(layout.sample, layout.indexes) else []),
    }
    missing = [group for group in INPUT_TABLES[layout.kind].needs if given.isdisjoint(group)]
    if not missing or layout.export == KAGGLE_COMMENTS:
        return
    what = " and no ".join(" or ".join(group[:2]) for group in missing)
    lack = f"has no {what} column: {_describe(layout.sample.header)}."
    if source.query:
        raise Unreadable(f"{lack} Name one so with `as`.")
    fix = " and ".join(f'{group[0]} = "its header"' for group in missing)
    effect = (
        " Comments with no commenter cannot give interactions." if "author_id" in missing[0] else ""
    )
    raise Doubt(
        f"holds {layout.kind} but {lack}{effect} "
        f"If the column has another name, set {fix} under [columns].",
        draft_of(layout.kind, layout.sample, layout.indexes),
    )


def _describe(header: Sequence[str]) -> str:
    """Lists the header, unless it may be a row of data, which can hold a commenter's name."""
    if not "".join(header).strip():
        return f"it has no header in its first {HEADER_ROWS} lines"
    if is_data(header):
        return "its first row looks like data, not like a header"
    return "its columns are " + ", ".join(cell.strip() for cell in header[:30] if cell.strip())
