"""The people who asked to be forgotten, as digests, so that the list names nobody."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property

from pipeline.errors import CreatorsimError
from pipeline.ingest.exclusions import YOUTUBE_ROLES, Exclusions, Role, Screen
from pipeline.ingest.salts import Salts
from pipeline.privacy.ids import CHANNEL_ID
from pipeline.storage.folder import DataFolder, write_atomically

_HEADER = (
    "# People removed by `creatorsim forget`. Keep this file with raw/: without it, they are\n"
    "# loaded again.\n"
)
_ENTRY = re.compile(r"(commenter|creator|video|respondent) [0-9a-f]{64}")


@dataclass(frozen=True)
class Forgotten(Exclusions):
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
        digests = [f"{role} {each}" for role in roles for each in self.digests(role)]
        return digest(" ".join(digests))[:16] if digests else ""

    def masked(self, text: str) -> str:
        """Replace forgotten channels' ids by numbers, which keep two files' names apart."""
        return self._masked(text, "forgotten-{}")

    def _masked(self, text: str, mask: str = "forgotten") -> str:
        """A digest in the mask would let anyone test whether an id is the one."""

        def replacement(found: re.Match[str]) -> str:
            number = self._numbers.get(digest(found[0]))
            return mask.format(number) if number else found[0]

        return CHANNEL_ID.sub(replacement, text)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """Number the commenters, who include every creator with a YouTube id."""
        return {each: number for number, each in enumerate(self.digests("commenter"), start=1)}

    def screening(self, salts: Salts) -> AbstractContextManager[Screen]:
        if not self.fingerprint(*YOUTUBE_ROLES):
            return super().screening(salts)
        from pipeline.privacy.screen import screening  # slow to import

        return screening({role: self.digests(role) for role in YOUTUBE_ROLES}, self._masked, salts)


NOBODY = Forgotten()


def digest(person_id: str) -> str:
    """sql/clean/macros.sql computes the same."""
    return hashlib.sha256(f"forgotten:{person_id}".encode(errors="replace")).hexdigest()
