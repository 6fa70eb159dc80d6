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
    "survey-export": {"panel": {"demographics": ["age"]}},
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_gives_its_right_values(case, tmp_path):
    settings, con = Settings.model_validate(SETTINGS.get(case.name, {})), duckdb.connect()
    raw, expected = case / "raw", json.loads((case / "expect.json").read_text())

    build_clean(con, raw, list_raw(raw), tmp_path, settings.clean, settings.columns)
    load_panel(con, raw, list_raw(raw), settings, NOBODY)

    assert {sql: con.execute(sql).fetchall()[0][0] for sql in expected} == expected
    assert (
        con.execute("from ops.files where status = 'unreadable' or rows_invalid > 0").fetchall()
        == []
    )
