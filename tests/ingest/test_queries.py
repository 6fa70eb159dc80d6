"""inputs/KIND.sql: the manual's examples, what a query may do, and the one that a refusal offers."""

import re
from datetime import datetime
from pathlib import Path

import pytest

from pipeline.ingest.queries import find_queries
from pipeline.ingest.readers.detect import read_batches
from pipeline.ingest.rows import Source, Unreadable
from pipeline.ingest.salts import Salts
from pipeline.ingest.stage import files_read
from pipeline.privacy.forgotten import NOBODY
from pipeline.privacy.tracing import raw_sources, trace
from pipeline.storage.project import Project
from tests.ingest.folder import NOON, Folder, as_lines, pick
from tests.ingest.test_growing import staged
from tests.ingest.test_logs import AT_NOON, HEAD, assert_read, parquet

MANUAL = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")
TWO_FILES, GA4, MIND, MIND_NEWS = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
OWN = """-- Not 'raw/old.csv'.
select who as viewer_id, what as video_id, "when" as shown_at, took as clicked from 'raw/feed/*.csv';
"""


def ga4(name, second, *items):
    listed = [{"item_id": item, "item_list_index": str("vw".index(item) + 1)} for item in items]
    person = {"user_id": None, "user_pseudo_id": "81.1614"}
    return person | {
        "event_name": name,
        "event_timestamp": str((1614859200 + second) * 10**6),
        "items": listed,
    }


EXAMPLES = {
    "two files": (
        TWO_FILES,
        {
            "impressions.csv": f"{HEAD},position,request_id\na,v,{NOON},1,r\na,w,{NOON},2,r\n",
            "clicks.csv": f"{HEAD},request_id\na,w,2021-03-04T12:00:05Z,r\n",
        },
    ),
    "GA4": (
        GA4,
        {
            "events_20210304.json": as_lines(
                [
                    ga4("page_view", 0),
                    ga4("view_item_list", 0, "v", "w"),
                    ga4("select_item", 5, "w"),
                ]
            )
        },
    ),
    "MIND": (MIND, {"behaviors.tsv": "1\tU7\t3/4/2021 12:00:00 PM\tN5 N6\tv-0 w-1\n"}),
}


@pytest.mark.parametrize(("query", "files"), EXAMPLES.values(), ids=EXAMPLES)
def test_the_manuals_examples(folder, query, files):
    for name, content in files.items():
        folder.write(name, content)
    folder.query("impressions", query)
    if query == MIND:
        folder.write("news.tsv", 'v\tsports\tgolf\t"Fore," he said\t\turl\t[]\t[]\n')
        folder.query("videos", MIND_NEWS)

    tables = folder.build_afresh()

    assert pick(tables.impressions, "video_id", "shown_at", "clicked") == [
        ("v", AT_NOON, False),
        ("w", AT_NOON, True),
    ]
    assert pick(tables.videos, "title") == ['"Fore," he said'] * (query == MIND)
    for name in files:
        assert tables.file(name)["note"] == f"{name} is read by inputs/impressions.sql."


def test_a_query_is_hashed_judged_followed_and_forgotten_as_a_file_is(tmp_path):
    folder = Folder(tmp_path / "it's [here]")
    folder.write("feed/1.csv", f"who,what,when,took\nannabel,v,{NOON},1\n,v,{NOON},1\n")
    folder.write("old.csv", f"{HEAD},clicked\nbob,old,{NOON},0\n")
    project = Project.open(folder.raw.parent)
    versions = [files_read(project)]
    folder.query("impressions", OWN)
    versions.append(files_read(project))

    first = folder.build()
    assert sorted(pick(first.impressions, "video_id")) == ["old", "v"]
    assert pick(first.rejects, "file", "place", "reason") == [
        ("inputs/impressions.sql", "row 2", "no viewer_id")
    ]
    assert "annabel" not in repr(first) + staged(folder)

    folder.write("feed/2.csv", f"who,what,when,took\nbob,w,{NOON},0\n")
    assert sorted(pick(folder.build().impressions, "video_id")) == ["old", "v", "w"]
    versions.append(files_read(project))
    folder.query("impressions", OWN.replace("took as", "true as"))
    assert sorted(pick(folder.build().impressions, "clicked")) == [False, True, True]
    assert versions[0] != versions[1] and versions[2] != files_read(project)

    salts = Salts.of(None)
    found = trace("annabel", {"viewer"}, salts, raw_sources([project], is_data=True), [])
    folder.forgotten = NOBODY.plus(found.person.entries())
    assert folder.raw / "feed/1.csv" in found.paths
    assert sorted(pick(folder.build().impressions, "video_id")) == ["old", "w"]

    (folder.raw.with_name("inputs") / "impressions.sql").unlink()
    assert "inputs/impressions.sql" in folder.build().refusal("feed/1.csv")


ROWS = "select who as viewer_id, 'v' as video_id, now() as shown_at, 1 as clicked from "
REFUSED = {
    ROWS + "'{root}/outside.csv'": "only files under raw/",
    ROWS + "'raw/../outside.csv'": "only files under raw/",
    ROWS + "read_csv('raw/' || '../outside.csv')": "only files under raw/",
    ROWS + "read_csv(['raw/log.csv', 'outside.csv'])": "only files under raw/",
    ROWS + "'raw/lgo.csv'": "'raw/lgo.csv', which matches no file",
    "copy (select 1) to 'raw/log.csv'": "one SELECT",
    "with gone as (copy (select 1) to 'raw/log.csv') select 1": "SELECT|not valid SQL",
    "select 1; copy (select 1) to 'raw/log.csv'": "one SELECT",
    "from enable_logging(storage = 'file', storage_path = 'raw/log.csv')": "calls enable_logging",
    "": "one SELECT",
    "select 1\nfrm x y": "not valid SQL at line 2",
    "select nobody from 'raw/log.csv'": 'column "nobody" not found',
    "select who as viewer_id from 'raw/log.csv'": "has no video_id and no shown_at",
    ROWS + "'raw/log.csv' where false": "gives no rows",
    ROWS + "'raw/log.csv' where who::integer > 0": r"convert string \(a value\) to INT32",
}


def test_a_query_reads_only_raw_writes_nothing_and_its_errors_hold_no_id(folder, monkeypatch):
    root, content = folder.raw.parent, "who,n\nannabel,1\n"
    folder.write("log.csv", content)
    (root / "outside.csv").write_text(content)
    monkeypatch.chdir(root)
    project = Project.open(root)
    options = project.settings.clean, project.settings.columns

    for text, message in REFUSED.items():
        folder.query("impressions", text.replace("{root}", str(root)))
        (query,) = find_queries(root, folder.raw, project.raw_files())
        with pytest.raises(Unreadable, match=message) as refusal:
            list(read_batches(Source(query.path, *options, query=query)))
        assert "annabel" not in str(refusal.value)

    assert {path.name: path.read_text() for path in folder.raw.iterdir()} == {"log.csv": content}


def test_a_query_needs_a_kinds_name_and_cannot_read_a_delta_tables_files(folder):
    folder.write("feed/1.csv", f"who,what,when,took\na,v,{NOON},1\n")
    folder.write("feed/_delta_log/0.json", "{}")
    folder.query("impressions", OWN)
    folder.query("clicks", "select 1")

    tables = folder.build_afresh()

    assert "must be named for what it gives" in tables.refusal("inputs/clicks.sql")
    assert "Delta table" in tables.refusal("feed/_delta_log/0.json")
    assert tables.impressions == []


OFFERED = {
    "Export\nUser ID;Item;Date;Hour;Click\na;v;2021-03-04;12;1\n": ("log.csv", {}),
    as_lines(
        [{"user": {"id": "a"}, "item": "v", "ts": NOON, "event": e} for e in ("view", "tap")]
    ): (
        "log.jsonl",
        {"'other'": "'impression'"},
    ),
    parquet(uid=["a"], item=["v"], ts=[datetime(2021, 3, 4, 12)]): (
        "log/day=4/part-0.parquet",
        {"null /* fill in */": "true"},
    ),
}


@pytest.mark.parametrize("content", OFFERED, ids=[name for name, _ in OFFERED.values()])
def test_the_query_that_a_refusal_offers_reads_the_file(folder, content):
    name, corrections = OFFERED[content]
    folder.write(name, content)
    query = folder.build_afresh().refusal(name).partition("\n\n")[2]
    for old, new in corrections.items():
        query = query.replace(old, new)
    folder.query("impressions", query)

    tables = folder.build_afresh()

    tables.files.remove(tables.file(name))
    assert_read(tables)
    assert pick(tables.impressions, "video_id", "shown_at", "clicked") == [("v", AT_NOON, True)]
