"""Looks for strings in a data folder: in its bytes, and in all that they decode to."""

import duckdb


def files_holding(folder, needles):
    """The files outside raw/ that hold any of `needles`, relative to the folder."""
    found = set()
    for path in folder.path.rglob("*"):
        if path.is_file() and not path.is_relative_to(folder.raw):
            name = str(path.relative_to(folder.path))
            content = name.encode() + path.read_bytes() + _decoded(path).encode()
            if any(needle.encode() in content for needle in needles):
                found.add(name)
    return found


def _decoded(path):
    """Compression hides text from a search of the bytes."""
    if path.suffix == ".parquet":
        import pyarrow.parquet as pq

        with pq.ParquetFile(path) as file:
            return _text(file.read())
    if path.suffix != ".duckdb":
        return ""
    with duckdb.connect(path, read_only=True) as connection:
        names = connection.execute("select schema_name, table_name from duckdb_tables()").fetchall()
        return "".join(_text(connection.sql(f"from {s}.{t}").to_arrow_table()) for s, t in names)


def _text(table):
    columns = (column for column in table.columns if "string" in str(column.type))
    return "\n".join(
        str(value)
        for column in columns
        for value in (column.unique() if str(column.type) == "string" else column).to_pylist()
    )
