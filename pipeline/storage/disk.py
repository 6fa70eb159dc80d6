"""Tells a full disk from other failures. Each library has its own words and types for one."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.errors import CreatorsimError

_NO_ROOM = [os.strerror(number) for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
_NO_ROOM += ["disk is full"]  # SQLite's words
# SQLite may say only "disk I/O error", and closing frees a journal of up to 4 MB for each file.
_PROBE_BYTES = 16 * 1024 * 1024
_SPARE_BYTES = 1024 * 1024


class DiskError(CreatorsimError):
    def __init__(self, folder: Path, reason: str) -> None:
        super().__init__(
            f"Cannot write to {folder}: {reason}. Nothing finished is lost: make room, and the "
            "same command finishes what is left."
        )


@contextmanager
def spare_room(folder: Path) -> Iterator[None]:
    """Freed as the block ends, so that work which filled the disk can be recorded as failed."""
    with tempfile.TemporaryFile(dir=folder) as spare:
        spare.write(bytes(_SPARE_BYTES))
        yield


def lack_of_room(folder: Path, error: Exception) -> str | None:
    """The system's words, if `error` gives them or a write to `folder` fails with them now."""
    words = str(error)  # the writer may have made room since, by removing its draft
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_PROBE_BYTES))
    except OSError as refusal:
        words += str(refusal)
    return next((reason for reason in _NO_ROOM if reason in words), None)
