"""The starting query that the refusal of a table offers."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from pipeline.ingest.readers.cells import Sample
from pipeline.ingest.rows import Draft, Kind, Source
from pipeline.ingest.tables import INPUT_TABLES
from pipeline.storage.database import literal
from pipeline.storage.rewriting import identifier

_MOST_LISTED = 40


def draft_of(
    kind: Kind, sample: Sample, indexes: Mapping[str, int], joined: str = "", **own: str
) -> Draft:
    """`own` gives the SQL for some of our columns, and an empty one leaves its column out."""
    columns = {ours: f"{{{at}}}" for ours, at in indexes.items()} | own
    return Draft(kind, sample.header, {ours: sql for ours, sql in columns.items() if sql}, joined)


def is_data(header: Sequence[str]) -> bool:
    """Whether the header may be a row of data, which can hold a person's name or id."""
    is_numbers = len(header) > 1 and all(re.fullmatch(r"[\d.]+", cell) for cell in header)
    return is_numbers or any(re.search(r"\d{4}|^@|^UC[\w-]{22}|.{60}", cell) for cell in header)


def offer_query(source: Source, path: str, draft: Draft) -> str:
    """Return the end of a refusal's message, for the file at `path` under raw/."""
    has_header = bool(draft.header) and not is_data(draft.header)
    names = [_name(source, cell) for cell in draft.header]
    if not has_header:
        digits = len(str(len(names) - 1))
        names = [f"column{at:0{digits}}" for at in range(len(names))] or ["line"]
    if source.query:
        filled = (f"{sql.format(*names)} as {ours}" for ours, sql in draft.columns.items())
        changed = [each for each in filled if not re.fullmatch(r'("[^"]*"\.?)+ as \w+', each)]
        return f" In the query, write such as: {', '.join(changed)}.\n" if changed else ""
    target = f"inputs/{draft.kind}.sql"
    if not (reader := _reader(source, path, has_header=has_header)):
        return (
            f" Saved as CSV, it can also be read by a query in {target}: see docs/data.md#queries."
        )
    columns = {ours: sql.format(*names) for ours, sql in draft.columns.items()}
    for group in INPUT_TABLES[draft.kind].needs:
        if columns.keys().isdisjoint(group):
            columns[group[0]] = "null /* fill in */"
    used = " ".join([*columns.values(), draft.joined.format(*names)])
    others = [name for name in names if name not in used and name != '""'][:_MOST_LISTED]
    lines = [
        *([f"-- Its other columns: {' '.join(', '.join(others).split())}"] if others else []),
        "select",
        ",\n    ".join(f"    {sql} as {ours}" for ours, sql in columns.items()),
        f"from {reader}{draft.joined.format(*names)};",
    ]
    return (
        f" To say what it means in SQL, save this as {target} and correct it "
        "(docs/data.md#queries has examples):\n\n    " + "\n    ".join(lines) + "\n\n"
    )


def _name(source: Source, header: str) -> str:
    """Outside delimited text, a dot leads into a nested value."""
    parts = [header.strip()] if source.separator else header.split(".")
    return ".".join(map(identifier, parts))


def _reader(source: Source, path: str, *, has_header: bool) -> str | None:
    file = PurePosixPath(path)
    if "=" in file.parent.name or file.name.startswith("part-"):  # one of a table's many files
        folders = (re.sub(r"=.*", "=*", folder) for folder in file.parent.parts)
        file = PurePosixPath(*folders, f"*{file.suffix}")
    named = literal(f"raw/{file}")
    if source.separator:
        options = [named, "all_varchar = true", f"header = {str(has_header).lower()}"]
        options += [f"delim = {literal(source.separator)}".replace("\t", "\\t")]
        options += [f"skip = {source.lines_above}"] if source.lines_above and has_header else []
        return f"read_csv({', '.join(options)})"
    return {
        "parquet": f"read_parquet({named})",
        "json": f"read_json({named})",
        "json lines": f"read_json({named})",
        "text": f"read_csv({named}, columns = {{line: 'varchar'}}, delim = '', quote = '', "
        "header = false, auto_detect = false)",
    }.get(source.format or "")
