"""DIR/paper/, which may also hold a user's own files.

A manifest gives the digest of each file that we wrote, and only a file that still matches is ever
replaced or removed. New digests enter it before their files do, so that the next publication can
clear up after one that was killed.
"""

import json
import logging
from collections.abc import Mapping
from hashlib import sha256
from itertools import count
from pathlib import Path

from pipeline.errors import CreatorsimError
from pipeline.storage.folder import move_into_place

_MANIFEST = ".creatorsim-files.json"
_DRAFT = ".creatorsim-draft"

_log = logging.getLogger(__name__)


def write_paper(folder: Path, files: Mapping[str, bytes]) -> None:
    contents = dict(files)
    new = {name: [sha256(content).hexdigest()] for name, content in contents.items()}
    try:
        folder.mkdir(exist_ok=True)
        old = _manifest(folder)
        known = {name: old.get(name, []) + new.get(name, []) for name in old | new}
        _write(folder / _MANIFEST, json.dumps(known).encode())
        for path in sorted(folder.iterdir()):
            if path.name not in known:
                continue
            digest = _digest(path)
            if digest in new.get(path.name, []):
                del contents[path.name]
            elif digest in known[path.name]:
                path.unlink()  # all go first, so that old and new figures never lie side by side
            elif path.name in new:
                _set_aside(path)
        for name, content in contents.items():
            _write(folder / name, content)
        _write(folder / _MANIFEST, json.dumps(new, indent=1).encode())
    except OSError as error:
        raise CreatorsimError(
            f"The warehouse and the report are published, but {folder} cannot be written: "
            f"{error.strerror}. Make it a folder that you can write to, and run again."
        ) from None


def is_complete(folder: Path) -> bool:
    names = _manifest(folder)
    return bool(names) and all((folder / name).exists() for name in names)


def _manifest(folder: Path) -> dict[str, list[str]]:
    """Without a readable one, no file counts as ours."""
    try:
        found = json.loads((folder / _MANIFEST).read_bytes())
        return {name: list(digests) for name, digests in found.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _digest(path: Path) -> str | None:
    is_plain_file = path.is_file() and not path.is_symlink()
    return sha256(path.read_bytes()).hexdigest() if is_plain_file else None


def _set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.yours-{number}") for number in count(1))
    kept = next(name for name in names if not (name.exists() or name.is_symlink()))
    path.rename(kept)
    _log.warning("publish: %s is not as creatorsim wrote it, so it is kept as %s.", path, kept.name)


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(_DRAFT)
    draft.write_bytes(content)
    move_into_place(draft, path)
