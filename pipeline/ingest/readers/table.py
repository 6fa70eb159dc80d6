"""A table in any container, as batches under our column names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest import limits
from pipeline.ingest.readers import events, headers, outcomes, slates
from pipeline.ingest.readers.cells import Grid, Rows, simple
from pipeline.ingest.readers.file_names import looks_random, partition_of, video_id_in
from pipeline.ingest.readers.names import NESTED_COMMENTS, known_names, plain
from pipeline.ingest.readers.records import grid_of, nested_records
from pipeline.ingest.rows import NOT_ON_A_VIDEO, Batch, NotData, Source, Unreadable
from pipeline.ingest.tables import INPUT_TABLES
from pipeline.ingest.values import ids, labels
from pipeline.ingest.values.markup import without_markup
from pipeline.ingest.values.vectors import is_list_of_floats

_ROW_NUMBERS = re.compile(r"|unnamed\d+|indexlevel\d+")  # pandas' names for them
_NO_UNIT = re.compile(r"(time|duration)$")
# A channel's id, a link, the API's path to a category, and the demo, which imitates YouTube.
_OF_YOUTUBE = re.compile(r"\bUC[\w-]{22}|youtu\.?be|snippet.categoryId|^demo-video-")


class Table:
    """`first_rows` are a few from below the header. `depth` is how deep in a thread it lies."""

    def __init__(
        self, source: Source, header: Sequence[str], unit: str, first_rows: Rows, depth: int = 0
    ) -> None:
        self._source, self._header, self._unit, self._depth = source, header, unit, depth
        held = set(map(plain, header))
        partition = {} if depth or source.query else partition_of(source.path)
        self._partition = {name: v for name, v in partition.items() if plain(name) not in held}
        values = [value or "" for value in self._partition.values()]
        padded = [[*[*row, *[""] * len(header)][: len(header)], *values] for row in first_rows]
        self._layout = layout = headers.lay_out(
            source, [*header, *self._partition], padded, is_nested=depth > 0
        )
        self._has_youtube_categories = layout.kind == "videos" and _is_youtubes(source, layout)
        self._video_id: str | None = None
        if not depth:
            source.format = source.format if source.query else layout.export or source.format
            self._require_usable(first_rows)
            self._note_unit()
        self._nested = [
            index
            for index, name in enumerate(layout.names)
            if name in NESTED_COMMENTS
            and layout.kind in ("comments", "videos")
            and index not in layout.indexes.values()
        ]
        self._list_unused([*header, *self._partition])

    def empty(self) -> Batch:
        """So that a table with no rows is still logged under its kind."""
        return Batch(self._layout.kind, {}, self._unit, pa.array([], pa.int64()))

    def batches(self, grid: Grid) -> Iterator[Batch]:
        layout, count = self._layout, len(grid.positions)
        partition = (pa.repeat(pa.scalar(v, pa.string()), count) for v in self._partition.values())
        cells = [*grid.columns, *partition]
        columns = {ours: cells[at] for ours, at in layout.indexes.items()}
        if grid.faults is not None:
            columns["fault"] = grid.faults
        if layout.time in columns and "time" in layout.names:
            clocks = cells[layout.names.index("time")]
            columns[layout.time] = _with_clock(columns[layout.time], clocks)
        batch = Batch(layout.kind, columns, self._unit, grid.positions)
        if batch.kind == "impressions":
            outcomes.refuse_totals(
                layout.sample, layout.indexes, cells, has_slates=layout.has_slates
            )
            events.name_events(layout.sample, layout.indexes, batch)
            if layout.has_slates:
                batch = slates.one_row_each(self._source, layout.sample, layout.indexes, batch)
        batch.columns = columns = {n: self._tidied(n, each) for n, each in batch.columns.items()}
        if "clicked_at" in columns:
            outcomes.complete_click_times(batch)
        if batch.kind == "videos":
            self._complete_genres(batch)
        if batch.kind == "comments":
            self._complete_comments(batch, grid)
        if batch.kind == "videos" and "channel_title" in columns:
            titles = columns["channel_title"].cast(pa.string())
            columns.setdefault("channel_id", ids.without_placeholders(titles, holds_names=True))
            yield _channels_named_in(batch)
        yield batch
        for index in self._nested:
            yield from self._nested_batches(batch, self._header[index], simple(cells[index]))

    def without_filler(self, grid: Grid) -> Grid:
        """Drops empty rows, and the header where joined files repeat it."""
        own = {ours: at for ours, at in self._layout.indexes.items() if at < len(self._header)}
        # One column that is rarely empty shows if there are any.
        probe = own.get(self._layout.time, max(own.values(), default=0))
        filler = pa.array([None, "", self._header[probe].strip()])
        if not pc.is_in(pc.utf8_trim_whitespace(grid.columns[probe]), filler).true_count:
            return grid
        keep = pa.repeat(False, len(grid.positions))
        if grid.faults is not None:
            keep = grid.faults.is_valid()
        for name, column in zip(self._header, grid.columns, strict=True):
            filler = pa.array([None, "", name.strip()])
            cells = pc.utf8_trim(pc.utf8_trim_whitespace(column), "\ufeff")
            keep = pc.or_(keep, pc.invert(pc.is_in(cells, filler)))
        return Grid(
            [column.filter(keep) for column in grid.columns],
            grid.positions.filter(keep),
            None if grid.faults is None else grid.faults.filter(keep),
        )

    def _require_usable(self, first_rows: Rows) -> None:
        source, layout = self._source, self._layout
        if layout.export == headers.KAGGLE_COMMENTS:
            raise NotData("holds comments with no commenter, so they cannot give interactions.")
        if layout.export == headers.DOWNLOADER and "timeparsed" not in layout.names:
            raise Unreadable(
                "gives only relative times such as '2 years ago'. Download it again with a "
                "version of youtube-comment-downloader that writes time_parsed."
            )
        if layout.kind == "videos" and layout.has_approximate_times:
            raise Unreadable(
                "has upload dates that a tool derived from text such as '1 year ago', which cannot "
                "show how often creators upload. Export exact dates: with yt-dlp, leave out "
                "--flat-playlist."
            )
        if layout.kind == "videos" and "channel_id" not in layout.indexes:
            source.notes.add("There is no channel id, so a channel's title stands for it.")
        if layout.kind != "comments" or "video_id" in layout.indexes:
            return
        if source.query:
            raise Unreadable("has no video_id column. Name one so with `as`.")
        try:
            self._video_id, is_sure = video_id_in(source.path)
        except Unreadable:
            parent = layout.indexes.get("parent_id")
            if parent is not None and all(any(row[parent : parent + 1]) for row in first_rows[:1]):
                return  # replies, which take their parents' videos
            raise
        source.doubtful_video_id = None if is_sure else self._video_id
        source.notes.add(f"The video id {self._video_id} comes from the file's name.")

    def _list_unused(self, header: Sequence[str]) -> None:
        layout = self._layout
        used = {header[at] for at in layout.indexes.values()}
        for cell, name in zip(header, layout.names, strict=True):
            is_clock = name == "time" and layout.has_clock
            is_part = any(cell.startswith(f"{u}.") or u.startswith(f"{cell}.") for u in used)
            if not (cell in used or is_clock or is_part or _ROW_NUMBERS.fullmatch(name)):
                self._source.unused.setdefault(cell.strip(), True)

    def _tidied(self, ours: str, column: pa.Array) -> pa.Array:
        if ours in _ID_COLUMNS:
            self._refuse_rounded(ours, column)
        if ours != "vector" or not is_list_of_floats(column.type):
            column = simple(column)
        if ours in _ID_COLUMNS:
            with suppress(pa.ArrowException):  # the converter refuses what is not text
                column = ids.as_ids(column)
        if column.type != pa.string():
            return column
        if ours == "author_name":  # it stands in for a missing id
            return ids.without_placeholders(column, holds_names=True)
        if ours == "video_id":
            return ids.video_ids(column)
        if ours == "channel_id":
            return ids.channel_ids(column)
        if ours in ("text", "title", "description", "channel_title"):
            is_as_typed = self._layout.names[self._layout.indexes[ours]] == "textoriginal"
            return column if is_as_typed else without_markup(column)
        return column

    def _refuse_rounded(self, ours: str, column: pa.Array) -> None:
        if not pa.types.is_floating(column.type):
            return
        exact_below = 2**53 if pa.types.is_float64(column.type) else 2**24
        if (pc.max(pc.abs(column)).as_py() or 0) >= exact_below:
            raise Unreadable(
                f"holds {ours} as floating-point numbers that are too long to be exact, so "
                "different ids may have become one. Export that column as text."
            )

    def _note_unit(self) -> None:
        """Leave word for `pipeline.ingest.units`, which judges lengths against other files."""
        layout = self._layout
        if ours := next((name for name in layout.indexes if name in _LENGTHS), None):
            at = layout.indexes[ours]
            is_bare = not any(re.search(r"[:a-zA-Z]", value) for value in layout.sample.values(at))
            is_open = is_bare and ours not in layout.mapped and _NO_UNIT.search(layout.names[at])
            self._source.lengths[layout.kind] = layout.sample.header[at].strip(), not is_open

    def _complete_genres(self, batch: Batch) -> None:
        columns = batch.columns
        if not self._has_youtube_categories:
            for name in columns.keys() & {"genre", "category_id"}:
                columns[name] = labels.without_youtube_names(columns[name])
        elif "genre" in self._layout.mapped and "category_id" in columns:
            genres = pc.utf8_trim_whitespace(columns["genre"].cast(pa.string())).fill_null("")
            columns["category_id"] = pc.if_else(pc.equal(genres, ""), columns["category_id"], None)

    def _complete_comments(self, batch: Batch, grid: Grid) -> None:
        columns, export = batch.columns, self._layout.export
        if {"author_id", "author_name"} <= columns.keys():
            authors = columns["author_id"].cast(pa.string())
            columns["author_id"] = ids.without_shared_ids(authors, columns["author_name"])
        if self._video_id is not None:
            columns["video_id"] = pa.repeat(self._video_id, len(batch))
        for ours, inherited in grid.inherited.items():
            columns[ours] = pc.coalesce(columns.get(ours, inherited).cast(pa.string()), inherited)
        if "comment_id" in columns and (self._video_id is not None or self._depth):
            # A script's running number repeats from file to file, and from thread to thread.
            numbers = columns["comment_id"].cast(pa.string())
            scope = pc.coalesce(*grid.inherited.values()) if self._depth else self._video_id
            scoped = pc.binary_join_element_wise(scope, numbers, ":")
            columns["comment_id"] = pc.if_else(pc.utf8_is_digit(numbers), scoped, numbers)
        if export == headers.DOWNLOADER:
            parents = pc.extract_regex(columns["comment_id"].cast(pa.string()), r"^(?P<id>[^.]+)\.")
            columns["parent_id"] = pc.struct_field(parents, "id")
        if self._layout.has_approximate_times:
            columns.setdefault("is_time_approximate", pa.repeat("true", len(batch)))
        if export == headers.TAKEOUT:  # a comment on a post or a channel page
            videos = pc.utf8_trim_whitespace(columns["video_id"].cast(pa.string())).fill_null("")
            elsewhere = pc.if_else(pc.equal(videos, ""), NOT_ON_A_VIDEO, None)
            columns["fault"] = pc.coalesce(columns.get("fault", elsewhere), elsewhere)

    def _nested_batches(self, outer: Batch, name: str, cells: pa.Array) -> Iterator[Batch]:
        """The replies that a comment holds, or the comments that a video does."""
        source = self._source
        if not (found := list(nested_records(cells))):
            return
        if self._depth >= limits.JSON_DEPTH:
            raise Unreadable(f"nests replies deeper than the limit of {limits.JSON_DEPTH} levels.")
        holders, records = zip(*found, strict=True)
        first, header = source.nested_rows + 1, dict[str, None]()
        source.nested_rows += len(records)
        places = range(first, first + len(records))
        grid = grid_of(records, places, header, known_names(source.columns))
        for ours, theirs in (("parent_id", "comment_id"), ("video_id", "video_id")):
            values = outer.columns.get(theirs, pa.nulls(len(outer)))
            grid.inherited[ours] = values.cast(pa.string()).take(pa.array(holders))
        try:
            table = Table(source, list(header), "nested record", grid.first_rows(), self._depth + 1)
        except Unreadable as cause:
            raise Unreadable(f"has a table nested under '{name}' that {cause}") from None
        source.unused[name.strip()] = False
        yield from table.batches(grid)


_ID_COLUMNS = {c.name for table in INPUT_TABLES.values() for c in table.columns if c.type == "id"}
_LENGTHS = {c.name for table in INPUT_TABLES.values() for c in table.columns if c.type == "seconds"}


def _is_youtubes(source: Source, layout: headers.Layout) -> bool:
    """Whether a table of videos numbers its categories as YouTube does."""
    if source.settings.youtube_categories is not None:
        return source.settings.youtube_categories
    videos = layout.sample.values(layout.indexes.get("video_id"))
    channels = layout.sample.values(layout.indexes.get("channel_id"))
    shaped = sum(len(video) == 11 and looks_random(video) for video in videos)
    has_mark = any(map(_OF_YOUTUBE.search, [*videos, *channels, *layout.sample.header]))
    return bool(layout.export) or has_mark or 2 * shaped >= max(len(videos), 1)


def _with_clock(dates: pa.Array, clocks: pa.Array) -> pa.Array:
    """Joins a date to the time of day that stands in a column of its own."""
    clocks = clocks.cast(pa.string())
    is_clock = pc.match_substring_regex(clocks, r"^\s*\d\d?:\d\d")
    if not is_clock.true_count:
        return dates
    dates = dates.cast(pa.string())
    days = pc.replace_substring(dates, " 00:00:00", "")  # a workbook's dates are at midnight
    is_split = pc.and_not(is_clock, pc.match_substring(days, ":")).fill_null(False)
    return pc.if_else(is_split, pc.binary_join_element_wise(days, clocks, " "), dates)


def _channels_named_in(videos: Batch) -> Batch:
    named = pa.table(
        {
            "channel_id": videos.columns["channel_id"].cast(pa.string()),
            "title": videos.columns["channel_title"].cast(pa.string()),
            "position": videos.positions,
        }
    )
    named = named.filter((pc.field("channel_id") != "") & (pc.field("title") != ""))
    last = named.group_by(["channel_id", "title"]).aggregate([("position", "max")])
    columns = {name: last[name].combine_chunks() for name in ("channel_id", "title")}
    return Batch("channels", columns, videos.unit, last["position_max"].combine_chunks())
