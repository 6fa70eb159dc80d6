"""Which files in raw/ are interview transcripts. Cleaning and `forget` must both know."""

from pathlib import PurePosixPath

FOLDER = "interviews"

_SUFFIXES = (".json", ".txt", ".md")
_NOT_PEOPLE = ("readme", "license", "licence")


def respondent_of(path: str) -> str | None:
    """Whose transcript a path relative to raw/ is, by its name alone."""
    file = PurePosixPath(path)
    is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in file.parts)
    if file.parts[:1] != (FOLDER,) or file.suffix.lower() not in _SUFFIXES or is_hidden:
        return None
    return None if file.stem.lower() in _NOT_PEOPLE else file.stem
