"""Whom reading leaves out: here nobody. `pipeline.privacy` has the list of forgotten people."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Literal

from pipeline.ingest.salts import Salts

if TYPE_CHECKING:
    import pyarrow as pa

    from pipeline.ingest.rows import Kind

# Each role has its own ids: respondent 17 is not creator 17. A video is a forgotten creator's.
Role = Literal["commenter", "creator", "video", "respondent"]
YOUTUBE_ROLES: tuple[Role, ...] = ("commenter", "creator", "video")

Screen = Callable[["Kind", "pa.Table"], "pa.Table"]  # gives the same rows in the same order


class Exclusions:
    def holds(self, role: Role, person_id: str) -> bool:
        return False

    def fingerprint(self, *roles: Role) -> str:
        """Empty while nobody in these roles is left out."""
        return ""

    def masked(self, text: str) -> str:
        return text

    def screening(self, salts: Salts) -> AbstractContextManager[Screen]:
        return nullcontext(lambda kind, rows: rows)


NOBODY = Exclusions()
