"""The people who asked to be forgotten, as digests, so that the list names nobody."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pipeline.errors import CreatorsimError
from pipeline.storage.folder import DataFolder, write_atomically

# Each role has its own ids: respondent 17 is not creator 17. A video is a forgotten creator's.
Role = Literal["commenter", "creator", "video", "respondent"]
YOUTUBE_ROLES: tuple[Role, ...] = ("commenter", "creator", "video")

_HEADER = (
    "# People removed by `creatorsim forget`. Keep this file with raw/: without it, they are\n"
    "# loaded again.\n"
)
_ENTRY = re.compile(r"(commenter|creator|video|respondent) [0-9a-f]{64}")


@dataclass(frozen=True)
class Forgotten:
    entries: frozenset[str] = frozenset()

    @classmethod
    def read(cls, folder: DataFolder) -> "Forgotten":
        try:
            text = folder.forgotten.read_text(encoding="utf-8-sig", errors="replace")
        except FileNotFoundError:
            return cls()
        entries = set()
        for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
            if _ENTRY.fullmatch(line):
                entries.add(line)
            elif line and not line.startswith("#"):  # passing over it could bring someone back
                raise CreatorsimError(
                    f"Line {number} of {folder.forgotten} is damaged. Restore the file, or "
                    "remove that line and forget the person again."
                )
        return cls(frozenset(entries))

    def write(self, folder: DataFolder) -> None:
        write_atomically(folder.forgotten, _HEADER + "\n".join(sorted(self.entries)) + "\n")

    def holds(self, role: Role, person_id: str) -> bool:
        return bool(self.entries) and f"{role} {digest(person_id)}" in self.entries

    def plus(self, people: Iterable[tuple[Role, str]]) -> "Forgotten":
        return Forgotten(self.entries | {f"{role} {digest(each)}" for role, each in people})

    def digests(self, role: Role) -> list[str]:
        return sorted(entry.split()[1] for entry in self.entries if entry.startswith(role))

    def fingerprint(self, *roles: Role) -> str:
        """Empty while nobody in these roles is forgotten."""
        digests = [f"{role} {each}" for role in roles for each in self.digests(role)]
        return digest(" ".join(digests))[:16] if digests else ""


NOBODY = Forgotten()


def digest(person_id: str) -> str:
    """sql/clean/macros.sql computes the same."""
    return hashlib.sha256(f"forgotten:{person_id}".encode(errors="replace")).hexdigest()
