"""Tells a file's container from its first bytes, and hands it to that reader."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from tempfile import TemporaryFile
from typing import IO

from pipeline.ingest.readers.binary_tables import read_parquet, read_workbook
from pipeline.ingest.readers.content import unpacked
from pipeline.ingest.readers.decoding import as_utf8
from pipeline.ingest.readers.delimited import read_delimited
from pipeline.ingest.readers.json_files import read_json
from pipeline.ingest.readers.query import read_query
from pipeline.ingest.rows import Batch, NotData, Source, Unreadable

_BINARY = {b"PAR1": read_parquet, b"PK\x03\x04": read_workbook}
_REFUSED = {
    (b"\xd0\xcf\x11\xe0",): "is an old or password-protected Excel file. Save it as .xlsx or CSV.",
    (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!", b"\x1f\x8b"): (
        "is packed in a way that is not read. Unpack it, or pack it once with gzip."
    ),
}
_MEDIA = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"%PDF", b"\x00\x05\x16\x07", b"\0\0\0\1Bud1")
_JSON = re.compile(rb'\s*(\{\s*["}\']|\[\s*[\[{\]"]|[\[{]\s*$)')
_JSON_BELOW_A_LINE = re.compile(rb'[^\n]{1,10000}\n(\{\s*"[\w ]+"\s*:|\[\s*\{)')
_WEB_PAGE = re.compile(rb"(?is)\s*<(!doctype html|html)(?!.*<table)")


def read_batches(source: Source) -> Iterator[Batch]:
    if source.query:
        yield from read_query(source, source.query)
        return
    blocks = unpacked(source)
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    if reader := _BINARY.get(head[:4]):
        with _seekable(source, blocks) as file:
            yield from reader(source, file)
        return
    _refuse_other_binaries(head)
    texts = as_utf8(source, blocks)
    first = b""
    for block in texts:
        first = first[-1000:] + block
        if first.strip():
            break
    else:
        raise NotData("is empty.")
    _refuse_control_bytes(first[:1000])
    if _WEB_PAGE.match(first):
        raise NotData("is a web page, such as a server's error message.")
    if _JSON.match(first):
        yield from read_json(source, chain([first], texts))
    elif _JSON_BELOW_A_LINE.match(first):
        raise Unreadable("has a line that is not JSON above its JSON. Remove that line.")
    else:
        yield from read_delimited(source, chain([first], texts))


def _refuse_other_binaries(head: bytes) -> None:
    for marks, message in _REFUSED.items():
        if head.startswith(marks):
            raise Unreadable(message)
    if head[257:263] in (b"ustar\0", b"ustar "):
        raise Unreadable("is a tar archive. Unpack it into raw/, and move it out of there.")
    if head.startswith(_MEDIA):
        raise NotData("is not a data file.")


def _refuse_control_bytes(start: bytes) -> None:
    """Some binary files happen to decode."""
    controls = len(re.findall(rb"[\x01-\x08\x0e-\x1a]", start))
    if controls > len(start) / 25 or start.startswith(b"SQLite"):
        raise Unreadable(
            "is in a binary format that is not read. Export it as CSV, JSON or Parquet, or move "
            "it out of raw/."
        )


@contextmanager
def _seekable(source: Source, blocks: Iterator[bytes]) -> Iterator[IO[bytes]]:
    with source.path.open("rb") as file:
        if file.read(4) in _BINARY:
            file.seek(0)
            yield file
            return
    with TemporaryFile() as copy:  # it has no name, so a kill leaves no raw ids behind
        copy.writelines(blocks)
        copy.seek(0)
        yield copy
