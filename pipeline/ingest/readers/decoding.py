"""Bytes to text. charset-normalizer tells the encoding, and `[clean] encoding` overrides it."""

import codecs
import re
from collections.abc import Iterator
from math import inf

from charset_normalizer import from_bytes

from pipeline.ingest.rows import Source, Unreadable

_UNICODE = ["ascii", "utf_8", "utf_16", "utf_32"]
# Offered every code page, the library takes most Western files for Baltic or Polish ones.
_GUESSED = ["cp1252", "utf_16_le", "utf_16_be"]
_MOST_CHAOS = 0.2  # the library's own limit, which only a guess is held to
_MOJIBAKE = re.compile("Ã[¡-¿]|â€|ðŸ")  # UTF-8 with a damaged byte, read as Windows-1252

_NOT_TEXT = (
    "is in a binary format or an encoding that cannot be told, or is text that is damaged or cut "
    'short. Save it as UTF-8, or name its code page under [clean], as in encoding = "cp1251".'
)


def as_utf8(source: Source, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The text in blocks of whole characters, without a byte-order mark or NUL bytes."""
    encoding = "ascii"
    for block in _whole_characters(blocks):
        if encoding == "ascii":  # that leaves it open, so a later block decides
            encoding = _encoding(source, block)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = decoder.decode(block, final=True)
        except UnicodeError as error:
            raise Unreadable(_NOT_TEXT) from error
        yield text.removeprefix("\ufeff").encode().replace(b"\0", b"")


def _encoding(source: Source, block: bytes) -> str:
    named = source.settings.encoding
    offered = _UNICODE + ([named] if named else _GUESSED)
    matches = from_bytes(block, threshold=inf, cp_isolation=offered, preemptive_behaviour=False)
    # Valid Unicode is taken however odd it reads. Only many NULs leave room for unmarked UTF-16.
    unpadded = block.rstrip(b"\0")
    has_few_nuls = unpadded.count(0) <= len(unpadded) / 20
    certain = (m for m in matches if m.bom or (m.encoding in _UNICODE and has_few_nuls))
    if (match := next(certain, matches.best())) is None:
        raise Unreadable(_NOT_TEXT)
    if match.encoding not in _UNICODE:
        if not named and (match.chaos >= _MOST_CHAOS or _MOJIBAKE.search(str(match))):
            raise Unreadable(_NOT_TEXT)
        source.notes.add(f"Read as {match.encoding}; `encoding` under [clean] names another.")
    return match.encoding


def _whole_characters(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Cuts before a space or the like, at a multiple of 4: no encoding splits a character there."""
    rest = next(blocks, b"")
    for block in blocks:
        places = range(len(rest) // 4 * 4 - 4, 0, -4)
        cuts = (at for at in places if rest[at] < 0x30 and rest[at + 1] < 0x80)
        if cut := next(cuts, 0):
            yield rest[:cut]
        rest = rest[cut:] + block
    yield rest
