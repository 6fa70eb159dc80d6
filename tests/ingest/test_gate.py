"""What the gate after cleaning says, and what a failed one leaves to query."""

import json

import pytest

from pipeline.cli.query import print_query
from pipeline.gates.check import failures
from pipeline.ingest.checks import check_clean
from pipeline.orchestration.publish import publish
from pipeline.orchestration.receipts import GateError, run_stage
from pipeline.storage.database import connect
from pipeline.storage.project import Project
from tests.ingest.folder import COMMENTS, NOON, VIDEOS
from tests.ingest.test_impressions import LOG

VIDEO = f"{VIDEOS}v,owner,10,2021-01-01,A,1\n"


def comments(authors):
    return COMMENTS + "".join(f",v,{author},{NOON},{n}\n" for n, author in enumerate(authors))


def test_a_busy_author_and_a_log_of_clicked_slates_are_warned_of(folder):
    others = [f"a{n}" for n in range(20)]
    folder.write("v.csv", VIDEO)
    folder.write("answered.csv", comments([*others, *["owner"] * 20]))
    folder.write("merged.csv", comments([*others, *["xxx"] * 12]))
    folder.write(
        "log.csv", LOG + "".join(f"{a},v,{NOON},{p},{p - 1},\n" for a in others for p in (1, 2))
    )
    folder.build()

    with connect(folder.database) as connection:
        checks = check_clean(connection, 0.05)

    busy, clicked = (check.message for check in failures(checks, "warning"))
    assert not failures(checks)
    assert "merged.csv: one author or viewer has 12 of its 32" in busy and "answered" not in busy
    assert "only slates with a click" in clicked


def test_every_failed_file_can_be_listed_before_and_after_a_first_publication(folder, capsys):
    root = folder.raw.parent
    (root / "creatorsim.toml").write_text('[llm]\nmodel = "none"\n')
    folder.write("v.csv", VIDEO)
    folder.write("log.csv", f"{LOG}a,v,{NOON},1,1,\n")
    bad = {f"bad{n}.csv": "author,comment\nJo,hi\n" for n in range(5)}
    bad["rows.csv"] = comments([""] * 40)

    def query(sql):
        print_query(root, sql, "json")
        return [tuple(row.values()) for row in json.loads(capsys.readouterr().out)]

    def fail():
        for name, content in bad.items():
            folder.write(name, content)
        with pytest.raises(GateError, match=r"ops\.failed_files"):
            run_stage(Project.open(root), "clean")
        failed = dict(query("from ops.failed_files"))
        assert list(failed) == list(bad) and failed["rows.csv"].endswith("first at row 2.")
        assert query("select count(*) from ops.checks where is_current and not passed") == [(2,)]

    fail()
    for name in bad:
        (folder.raw / name).unlink()
    run_stage(Project.open(root), "clean")
    publish(Project.open(root), "clean")
    assert query("from ops.failed_files") == []
    published = (root / "warehouse.duckdb").read_bytes()

    fail()
    assert (root / "warehouse.duckdb").read_bytes() == published
    assert query("select count(*) from clean.impressions, ops.status") == [(1,)]
    assert query("select count(*) from failed_run.clean.rejects") == [(40,)]
