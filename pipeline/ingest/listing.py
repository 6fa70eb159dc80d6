"""What lies in `raw/`. Every command asks, so this imports nothing heavy."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

READER_VERSION = 7  # raise it when the same file would give other rows, so that all are read again

_STRAY = re.compile(
    r"""(^|/)( \. | ~\$ | __MACOSX/ | _temporary/ | _delta_log/ | _(started|committed)_\d )
      | (^|/)( (readme|licen[cs]e)(\.txt)? | thumbs\.db | desktop\.ini | _success )$
      | (^|/)_(common_)?metadata$
      | \.( part|partial|crdownload|download|tmp|ytdl|swp|lock|crc )$ | ~$
      | \.( md|rst|pdf|docx?|pptx?|html?|py|ipynb|sh|toml|ya?ml|gdf|gexf )$
      | \.( jpe?g|png|gif|webp|svg|mp[34]|m4a|mkv|webm|opus|vtt|srt|description )$
      | \.live_chat\.json$""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class RawFile:
    path: str  # relative to raw/, with forward slashes
    size: int
    modified_ns: int


def list_raw(raw: Path) -> list[RawFile]:
    """Every file, sorted. A hidden folder is one entry that ends in a slash, and is not entered."""
    if not raw.is_dir():
        return []
    return sorted(_walk(raw, "", frozenset()), key=lambda file: file.path)


def is_stray(file: RawFile) -> bool:
    """Whether the name alone shows that this is not data."""
    return _STRAY.search(file.path) is not None


def _walk(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[RawFile]:
    real = folder.resolve()
    if real in above:  # a link that leads back up
        return
    try:
        with os.scandir(folder) as found:
            entries = list(found)
    except FileNotFoundError:
        return
    except OSError:
        yield RawFile(prefix, 0, 0)  # reading it fails too, and that is reported
        return
    for entry in entries:
        path = prefix + entry.name
        if entry.is_dir():
            if entry.name.startswith("."):
                yield RawFile(f"{path}/", 0, 0)
            else:
                yield from _walk(Path(entry.path), f"{path}/", above | {real})
        elif entry.is_file():
            try:
                status = entry.stat()
            except FileNotFoundError:  # renamed by the program that was writing it
                continue
            yield RawFile(path, status.st_size, status.st_mtime_ns)
        elif entry.is_symlink():
            yield RawFile(path, 0, 0)  # a broken link is reported, not passed over
