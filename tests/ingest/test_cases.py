"""Each folder under cases/ holds raw files in a shape seen in the wild, and queries with their values."""

import json
from pathlib import Path

import duckdb
import pytest

from pipeline.ingest.clean import build_clean
from pipeline.ingest.listing import list_raw
from pipeline.people.panel.load import load_panel
from pipeline.privacy.forgotten import NOBODY
from pipeline.settings.model import Settings

CASES = sorted((Path(__file__).parent / "cases").iterdir())
SETTINGS = {
    "backslash-quotes": {"clean": {"backslash_escapes": ["comments.csv"]}},
    "own-category-numbers": {
        "columns": {"channel_id": "author_id", "published_at": "upload_dt", "genre": "tag"}
    },
    "watch-in-milliseconds": {"columns": {"watch_ms": "watch_time"}},
    "survey-export": {"panel": {"demographics": ["age"]}},
}
REFUSED = {
    "daily-video-stats": ["item_daily_features.csv has no comment's id", "may describe videos"],
    "delta-table": ["raw/feed/ is a Delta table", "Export the table's current rows"],
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_gives_its_right_values(case, tmp_path):
    settings, con = Settings.model_validate(SETTINGS.get(case.name, {})), duckdb.connect()
    raw, expected = case / "raw", json.loads((case / "expect.json").read_text())

    build_clean(con, raw, list_raw(raw), tmp_path, settings.clean, settings.columns)
    load_panel(con, raw, list_raw(raw), settings, NOBODY)

    assert {sql: con.execute(sql).fetchall()[0][0] for sql in expected} == expected
    failed = "select note from ops.files where status = 'unreadable' or rows_invalid > 0"
    notes, words = con.execute(failed).fetchall(), REFUSED.get(case.name, [])
    assert len(notes) == bool(words), notes
    assert all(each in notes[0][0] for each in words), notes
