"""The gate after cleaning."""

import pandas as pd

from pipeline.input_tables import INPUT_TABLES
from pipeline.project_files import read_sql
from pipeline.quality.checks import Check
from pipeline.quality.rules import REBUILD, Rule, equal, measure, some_rows, validate, within, zero
from pipeline.storage.database import Connection


def check_clean(
    connection: Connection, max_reject_share: float, needs_comments: bool = True
) -> list[Check]:
    files = validate(
        measure(connection, "clean_files"),
        Rule("raw/ holds files", some_rows(), "raw/ holds no files.", "Add your exports to it."),
        Rule("every file can be read", zero("is_unreadable"), "{file}: {note}", ""),
        Rule(
            "few of a file's rows are invalid",
            within("invalid_share", high=max_reject_share),
            "{file}: {rows_invalid} of {rows_read} rows are invalid; the commonest reason is "
            "'{reason}', first at {place}.",
            f"Correct or remove the file, or raise [clean] max_reject_share ({max_reject_share}).",
        ),
        Rule(
            "rows read = rows kept + rows rejected",
            equal("rows_read", "rows_accounted"),
            "{file}: {rows_read} rows were read, but {rows_accounted} were kept or rejected.",
            REBUILD,
        ),
    )
    held = _measure_tables(connection)
    held.loc[held["name"] == "comments", "is_missing"] *= needs_comments
    tables = validate(
        held,
        Rule(
            "there are comments and videos",
            zero("is_missing"),
            "No {name} were found in raw/.",
            "Add a file of them; docs/data.md lists the columns that each kind needs. "
            "Videos alone are enough only for [supply], with no scenario.",
        ),
        Rule(
            "each table holds the rows counted for it",
            equal("rows", "rows_counted"),
            "clean.{name} has {rows} rows, but its files account for {rows_counted}.",
            REBUILD,
        ),
        Rule(
            "keys are present and unique",
            zero("bad_keys"),
            "clean.{name} has {bad_keys} missing or repeated keys.",
            REBUILD,
        ),
    )
    if not needs_comments:
        return files + tables
    links = validate(
        measure(connection, "clean_links"),
        Rule(
            "some comments are on known videos",
            within("on_known_videos", low=1),
            "No comment's video_id is among the videos.",
            "Check that both use the same ids, or add the metadata of the commented videos.",
        ),
        Rule(
            "every comment's video is known",
            zero("awaiting_video"),
            "{awaiting_video} comments are on videos with no metadata.",
            "They are kept, and count once those videos arrive in raw/.",
            "warning",
        ),
        Rule(
            "at most 1% of comments predate their video",
            within("early_share", high=0.01),
            "{early_share:.1%} of comments are dated before their video.",
            "Check the files' time zones and date order.",
            "warning",
        ),
    )
    return files + tables + links


def _measure_tables(connection: Connection) -> pd.DataFrame:
    each = (
        read_sql("gates/clean_table").format(
            kind=kind,
            key=", ".join(table.key),
            key_hash=table.key_hash,
            lacks_value=" or ".join(f"{c.name} is null" for c in table.stored if c.is_required),
        )
        for kind, table in INPUT_TABLES.items()
    )
    query = read_sql("gates/clean_tables").format(tables=" union all ".join(each))
    return connection.execute(query).df()
