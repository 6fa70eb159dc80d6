"""Bytes to text. charset-normalizer tells which encoding fits."""

import codecs
from collections.abc import Iterator
from itertools import chain

from charset_normalizer import from_bytes

from pipeline.ingest.rows import Source, Unreadable

_UTF8 = ["utf_8"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
# Offered every code page, the library takes most Western files for Baltic or Polish ones.
_WESTERN = ["cp1252"]


def as_utf8(source: Source, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The text in blocks of whole characters, without a byte-order mark or NUL bytes."""
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    blocks = chain([first], blocks)
    encoding = wide_encoding(first)
    try:
        if encoding:
            recoded = (text.encode() for text in codecs.iterdecode(blocks, encoding))
        else:
            recoded = (_recoded(source, block) for block in _whole_characters(blocks))
        yield from (block.replace(b"\0", b"") for block in recoded)
    except UnicodeError as error:
        raise Unreadable(
            f"is {encoding} text that is damaged or cut short. Export it again."
        ) from error


def wide_encoding(head: bytes) -> str | None:
    """By its start alone: further down, emoji and zero-width marks would score as noise."""
    encoding = _fitting(head[:32], _UTF8 + _WESTERN + _WIDE)
    return encoding if encoding in _WIDE else None


def _fitting(data: bytes, encodings: list[str]) -> str | None:
    match = from_bytes(data, cp_isolation=encodings, preemptive_behaviour=False).best()
    return match.encoding if match else None


def _recoded(source: Source, block: bytes) -> bytes:
    if block.isascii() or _fitting(block, _UTF8):
        return block
    # Line by line, so that a file joined from UTF-8 and Windows parts keeps both.
    lines = block.splitlines(keepends=True)
    foreign = [line for line in lines if not (line.isascii() or _fitting(line, _UTF8))]
    named = source.settings.encoding
    try:
        code_page = named or _fitting(b"".join(foreign), _WESTERN) or "utf_8"
        texts = {line: line.decode(code_page).encode() for line in foreign}
    except UnicodeDecodeError as error:
        raise Unreadable(
            f"is neither UTF-8 nor {named or 'Western text in Windows-1252'}. Save it as UTF-8, "
            'or name its code page under [clean], as in encoding = "cp1251".'
        ) from error
    source.notes.add(f"Read as {code_page}; `encoding` under [clean] names another code page.")
    return b"".join(texts.get(line, line) for line in lines)


def _whole_characters(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Cuts after a line end, or else a space or a quote: no encoding has one inside a character."""
    rest = next(blocks)
    for block in blocks:
        cut = rest.rfind(b"\n") + 1 or max(rest.rfind(b" "), rest.rfind(b'"')) + 1 or len(rest)
        yield rest[:cut]
        rest = rest[cut:] + block
    yield rest
