"""Which ids can be told from other words in running text. The rest count only in an id's column."""

import re

CHANNEL_ID = re.compile(r"UC[A-Za-z0-9_-]{22}")
HASH = re.compile(r"[0-9a-f]{20}")

# A hash or another long code, a handle, an address: nobody writes one and means something else.
_UNMISTAKABLE = re.compile(
    rf"(?=.*\d)(?=.*[^\W\d])\S{{16,}}|(?=.*[@_])\S{{4,}}|{CHANNEL_ID.pattern}"
)
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d]).{4,}")

# As long as a channel id or a UUID: no viewer shares one with a creator by chance, as they may 7.
UNIVERSAL = r"\S{16,}"


def is_universal(person_id: str) -> bool:
    return bool(re.fullmatch(UNIVERSAL, person_id))


def is_unmistakable(person_id: str) -> bool:
    return bool(_UNMISTAKABLE.fullmatch(person_id))


def is_code(person_id: str) -> bool:
    """Such as R001. In someone's text it could be a Formula1; in a log of ours it is that id."""
    return is_unmistakable(person_id) or bool(_CODE.fullmatch(person_id))
