"""The gate after cleaning."""

import pandas as pd

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, equal, measure, some_rows, validate, within, zero
from pipeline.ingest.outliers import BOT, STRAY_DATE
from pipeline.ingest.tables import INPUT_TABLES
from pipeline.ingest.tables.impressions import ONLY_CLICKED_FROM, ONLY_DATES
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection

ALL_FAILED = '`creatorsim sql "from ops.failed_files"` lists every file that failed.'


def check_clean(
    connection: Connection, max_reject_share: float, needs_comments: bool = True
) -> list[Check]:
    files = validate(
        measure(connection, "clean_files"),
        Rule("raw/ holds files", some_rows(), "raw/ holds no files.", "Add your exports to it."),
        Rule("every file can be read", zero("is_unreadable"), "{note}", ALL_FAILED),
        Rule(
            "few of a file's rows are invalid",
            within("invalid_share", high=max_reject_share),
            "{file}: {rows_invalid} of {rows_read} rows are invalid; the commonest reason is "
            "'{reason}', first at {place}.",
            f"Correct or remove the file, or raise [clean] max_reject_share ({max_reject_share}). "
            + ALL_FAILED,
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
            "Add a file of them (an impression log can stand in for comments); "
            "docs/data.md lists the columns that each kind needs. "
            "A file that a query in inputs/ reads gives no other rows. "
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
    tables += validate(
        measure(connection, "clean_vectors"),
        Rule(
            "the videos' vectors have one length",
            within("lengths", high=1),
            "The videos' vectors differ in length: {shortest} for {shortest_video}, and {longest} "
            "for {longest_video}.",
            "Make them all with one model.",
        ),
    )
    tables += _check_outliers(connection) + _check_events(connection)
    if not needs_comments:
        return files + tables
    rows = dict(zip(held["name"], held["rows"], strict=True))
    checks = files + tables + _check_busiest(connection)
    if rows["comments"] or not rows["impressions"]:
        checks += _check_comments(connection)
    return checks + _check_impressions(connection) if rows["impressions"] else checks


def _check_outliers(connection: Connection) -> list[Check]:
    reasons = {"stray_date": STRAY_DATE, "bot": BOT}
    return validate(
        connection.execute(read_sql("gates/clean_outliers"), reasons).df(),
        Rule(
            "no row is set aside for its date",
            zero("stray_rows"),
            "Set aside for a date that is missing, impossible or far from the rest: "
            "{stray_rows:,} of the {kind}.",
            "clean.rejects gives their places. If the far dates are right, remove "
            '"dates" from [clean] set_aside.',
            "warning",
        ),
        Rule(
            "no row is set aside as a bot's",
            zero("bot_rows"),
            "Set aside as a bot's, whose activity is far beyond anyone else's: {bot_rows:,} of the "
            "{kind} ({bot_share:.0%}).",
            'clean.rejects gives their places. To keep them, remove "bots" from [clean] set_aside.',
            "warning",
        ),
    )


def _check_events(connection: Connection) -> list[Check]:
    counted = measure(connection, "clean_events")
    if not counted["events"].any():
        return []
    return validate(
        counted,
        Rule(
            "some events follow an impression",
            within("joined", low=1),
            "None of the {events:,} clicks and progress events in {file} follows an impression of "
            "its video to its viewer.",
            "Add the impression events, with the same ids. If each row is a video shown already, "
            "say what was clicked in inputs/impressions.sql: see docs/data.md#queries.",
        ),
        Rule(
            "a progress event gives the time watched so far",
            zero("steps"),
            "The watch times of the progress events in {file} do not rise, so each may be the time "
            "since the last event, and not the total so far.",
            "Sum them in inputs/impressions.sql: see docs/data.md#queries.",
        ),
        Rule(
            "every click has an impression",
            zero("lone_clicks"),
            "Clicks that follow no impression of their video, and are left out: {lone_clicks:,} of "
            "{clicks:,}.",
            "clean.rejects gives their places. A click from search or a link has none.",
            "warning",
        ),
    )


def _check_busiest(connection: Connection) -> list[Check]:
    return validate(
        measure(connection, "clean_busiest"),
        Rule(
            "no one author holds an implausible share of a file",
            zero("is_implausible"),
            "{file}: one author or viewer has {n} of its {rows_read} rows.",
            "If that id is a tool's word for no id, it merges strangers: empty those cells.",
            "warning",
        ),
    )


def _check_impressions(connection: Connection) -> list[Check]:
    merged = validate(
        connection.execute(read_sql("gates/clean_dates"), {"note": ONLY_DATES}).df(),
        Rule(
            "no impressions merge for lack of a time of day",
            zero("merged"),
            "A log has dates with no time of day, so {merged:,} of its rows count as repeats of "
            "others, as in {file}.",
            "Export it with full times, or with a slate_id.",
            "warning",
        ),
    )
    return merged + validate(
        measure(connection, "clean_impressions"),
        Rule(
            "some impressions are of known videos",
            within("on_known_videos", low=1),
            "No impression's video_id is among the videos.",
            "Check that both use the same ids, or add the metadata of the videos shown.",
        ),
        Rule(
            "every impression's video is known",
            zero("awaiting_video"),
            "{awaiting_video} impressions are of videos with no metadata.",
            "They are kept, and give interactions once those videos arrive in raw/.",
            "warning",
        ),
        Rule(
            "the log holds clicks or watches",
            within("taken", low=1),
            "No impression was clicked or watched, so the log gives no interactions.",
            "Check which column was read as clicked or watch_seconds.",
            "warning",
        ),
        Rule(
            "the log holds slates without a click",
            within("clicked_share", high=ONLY_CLICKED_FROM),
            "The impression log seems to hold only slates with a click ({clicked_share:.1%}).",
            "Its click rate is then too high to be the platform's, and is not used. Log every "
            "slate shown, or state click_rate under [targets].",
            "warning",
        ),
    )


def _check_comments(connection: Connection) -> list[Check]:
    return validate(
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


def check_files(connection: Connection) -> list[Check]:
    """What the clean gate asks of a folder that has no YouTube data."""
    return validate(
        measure(connection, "clean_files"),
        Rule("every file can be read", zero("is_unreadable"), "{note}", ALL_FAILED),
        Rule(
            "rows read = rows kept + rows rejected",
            equal("rows_read", "rows_accounted"),
            "{file}: {rows_read} rows were read, but {rows_accounted} were kept or rejected.",
            REBUILD,
        ),
    )
