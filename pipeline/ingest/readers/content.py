"""A file's bytes, unpacked."""

import gzip
import zlib
from collections.abc import Iterator

from pipeline.ingest import limits
from pipeline.ingest.rows import Source, Unreadable

BLOCK_BYTES = 4 * limits.MB


def unpacked(source: Source) -> Iterator[bytes]:
    """The content in blocks, through gzip if it is packed."""
    try:
        with source.path.open("rb") as file:
            packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            stream = gzip.GzipFile(fileobj=file) if packed else file
            total = 0
            while block := stream.read(BLOCK_BYTES):
                total += len(block)
                check_expansion(total, file.tell())
                yield block
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise Unreadable(
            "is a gzip file that is damaged or cut short. Copy or download it again."
        ) from error
    except OSError as error:
        raise Unreadable(
            f"cannot be opened ({error.strerror}). Check that it exists and may be read."
        ) from error


def check_expansion(unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > limits.unpacked_limit(packed_bytes):
        raise Unreadable(
            f"unpacks to more than {limits.EXPANSION} times its size, which is the limit. "
            "If it is a real export, save it as a plain CSV or JSON file."
        )
