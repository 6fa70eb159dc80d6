"""The names that a header may give our columns."""

import re
import unicodedata
from functools import lru_cache

from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.rows import Kind
from pipeline.ingest.tables import INPUT_TABLES

SPELLINGS: dict[Kind, dict[str, list[str]]] = {
    kind: {column.name: column.headers.split() for column in table.columns if column.headers}
    for kind, table in INPUT_TABLES.items()
}
NESTED_COMMENTS = {"replies", "repliescomments", "children", "childcomments", "comments"}
NESTED_COMMENTS |= {"answers", "responses", "subcomments", "replycomments", "replylist"}

_BUILT_IN = frozenset(
    name for kind in SPELLINGS.values() for names in kind.values() for name in names
)
# The steps to a value in the API's JSON or an event's, which flattening leaves before its name.
_PATH = re.compile(
    r"items\d*|snippet|toplevelcomment|statistics|stats|contentdetails|comment|(event)?properties"
)

# RecBole writes user_id:token, and other tools user_id (string).
_TYPE = re.compile(
    r"(?<=\w)\s*[:(]+\s*"
    r"((token|float)(_seq)?|u?int(eger)?|bigint|long|float|double|str(ing)?|varchar|bool(ean)?)"
    r"\d*\)?\s*$"
)


@lru_cache(maxsize=4096)
def plain(header: str) -> str:
    name = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"[\W_]+", "", _TYPE.sub("", name))


def known_names(columns: ColumnSettings) -> frozenset[str]:
    chosen = {plain(name) for names in columns.headers().values() for name in names}
    return _BUILT_IN | chosen if chosen else _BUILT_IN


@lru_cache(maxsize=4096)
def name_of(header: str, known: frozenset[str]) -> str:
    """The plain name, without its path if that makes it a known one."""
    name = plain(header)
    while name not in known and (step := _PATH.match(name)):
        name = name[step.end() :]
    return name if name in known else plain(header)
