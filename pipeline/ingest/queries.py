"""The user's inputs/KIND.sql, and the raw files that each names."""

import glob
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import duckdb

from pipeline.ingest.listing import RawFile

# Comments come first, so that a path inside one is passed over.
_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|"(?:[^"]|"")*\"""", re.DOTALL)
_IN_RAW = re.compile(r"""(['"])(?:\./)?raw/(.*)\1""")


@dataclass(frozen=True)
class Query:
    path: Path
    text: str
    raw: Path
    matches: dict[str, list[RawFile]]  # for each pattern under raw/ that it names

    @property
    def name(self) -> str:
        return f"inputs/{self.path.name}"

    @property
    def kind(self) -> str:
        return self.path.stem.lower()

    @property
    def files(self) -> list[RawFile]:
        return list(dict.fromkeys(file for files in self.matches.values() for file in files))

    @property
    def digest(self) -> str:
        return hashlib.sha256(ascii((self.text, self.files)).encode()).hexdigest()

    def anchored(self) -> str:
        """Return the text with full paths, since DuckDB takes others from the working directory."""

        def anchor(token: re.Match[str]) -> str:
            if not (path := _IN_RAW.fullmatch(token[0])):
                return token[0]
            quote = path[1]
            return f"{quote}{full_pattern(self.raw, '').replace(quote, quote * 2)}{path[2]}{quote}"

        return _TOKEN.sub(anchor, self.text)


def query_texts(beside: Path) -> dict[str, str]:
    """Return each query by its file's name. One that cannot be opened is empty, and so refused."""
    texts = {}
    for path in sorted((beside / "inputs").glob("[!.]*.[sS][qQ][lL]")):
        try:
            content = path.read_bytes()
        except OSError:
            content = b""
        is_utf_16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell saves
        texts[path.name] = content.decode("utf-16" if is_utf_16 else "utf-8-sig", "replace")
    return texts


def find_queries(beside: Path, raw: Path, files: list[RawFile]) -> list[Query]:
    queries = []
    for name, text in query_texts(beside).items():
        paths = filter(None, map(_IN_RAW.fullmatch, _TOKEN.findall(text)))
        patterns = [path[2].replace(path[1] * 2, path[1]) for path in paths]
        matches = {pattern: _matching(raw, pattern, files) for pattern in patterns}
        queries.append(Query(beside / "inputs" / name, text, raw, matches))
    return queries


def full_pattern(raw: Path, pattern: str) -> str:
    return f"{glob.escape(raw.as_posix())}/{pattern}"


def _matching(raw: Path, pattern: str, files: list[RawFile]) -> list[RawFile]:
    """DuckDB does the matching, so that these are the files that it will open."""
    try:
        with duckdb.connect() as con:
            rows = con.execute("from glob(?)", [full_pattern(raw, pattern)]).fetchall()
    except duckdb.Error:
        return []
    found = {Path(path) for (path,) in rows}
    return [file for file in files if raw / file.path in found]
