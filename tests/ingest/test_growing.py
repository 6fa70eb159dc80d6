"""A folder that changes between builds, builds that are cut short, and what stays private."""

import os
import random
import shutil
from pathlib import Path
from typing import Any

import duckdb
import pytest

from pipeline.ingest import clean, merge
from pipeline.ingest.staging import Staging
from tests.ingest.collector.harness import Collector
from tests.ingest.folder import COMMENTS, NOON, VIDEOS, Folder, as_csv, pick
from tests.youtube_server import YouTubeServer


def comments(*ids: str, author: str = "UCfan") -> str:
    return COMMENTS + "".join(f"{each},v,{author},{NOON},text of {each}\n" for each in ids)


def staged(folder: Folder) -> str:
    parts = folder.staging.glob("*.parquet")
    rows = [duckdb.execute("from read_parquet(?)", [str(part)]).fetchall() for part in parts]
    return repr(rows) + (folder.staging / "manifest.json").read_text("utf-8")


def test_only_new_and_changed_files_are_read(
    folder: Folder, monkeypatch: pytest.MonkeyPatch
) -> None:
    folder.write("same.csv", comments("a"))
    folder.write("changed.csv", comments("b"))
    folder.build()
    opened, read = [], clean.read_batches
    monkeypatch.setattr(clean, "read_batches", lambda s: opened.append(s.path.name) or read(s))
    folder.write("changed.csv", comments("c", "d"))
    folder.write("new.csv", comments("e"))

    assert pick(folder.build().comments, "comment_id") == ["a", "c", "d", "e"]
    folder.database.unlink()
    assert pick(folder.build(max_reject_share=0.5).comments, "comment_id") == ["a", "c", "d", "e"]
    assert opened == ["changed.csv", "new.csv"]


def test_a_removed_file_leaves_nothing_and_its_rival_returns(folder: Folder) -> None:
    folder.write("1.csv", comments("both"))
    folder.write("2.csv", comments("both", "gone").replace("text of both", "edited"))
    assert pick(folder.build().comments, "text") == ["edited", "text of gone"]

    (folder.raw / "2.csv").unlink()
    tables = folder.build()

    assert pick(tables.comments, "text") == ["text of both"]
    assert tables.rejects == []
    assert "gone" not in staged(folder)


def test_a_reply_is_marked_when_its_video_arrives_and_not_once_it_goes(folder: Folder) -> None:
    folder.write("c.csv", comments("a", author="UCown"))
    assert pick(folder.build().comments, "is_creator_reply") == [False]

    folder.write("v.csv", f"{VIDEOS}v,UCown,10,{NOON},A,1\n")
    assert pick(folder.build().comments, "is_creator_reply") == [True]

    (folder.raw / "v.csv").unlink()
    assert pick(folder.build().comments, "is_creator_reply") == [False]


def test_the_snapshot_with_more_views_wins_whatever_the_file_times(folder: Folder) -> None:
    folder.write("a.csv", f"{VIDEOS}v,c,10,{NOON},,900\n")
    folder.write("b.csv", f"{VIDEOS}v,c,20,{NOON},Title,5\n")
    os.utime(folder.raw / "a.csv", (1, 1))

    assert pick(folder.build().videos, "genre", "view_count", "title") == [
        ("Category 10", 900, "Title")
    ]


def test_an_id_reused_on_another_video_is_a_fault_not_a_duplicate(folder: Folder) -> None:
    folder.write("c.csv", f"{COMMENTS}1,v,a,{NOON},x\n1,w,b,{NOON},y\n")

    assert folder.build().file("c.csv")["rows_invalid"] == 1


def random_table(rng: random.Random) -> str:
    def row(kind: str) -> dict[str, Any]:
        video, channel = rng.choice(["v", "w", "x", ""]), rng.choice("AB")
        count = rng.choice([1, 2, None])
        if kind == "channels":
            return {"channel_id": channel, "title": rng.choice("CD"), "subscriber_count": count}
        shared = {"video_id": video, "published_at": rng.choice([NOON] * 5 + ["never"])}
        if kind == "videos":
            return shared | {"channel_id": channel, "genre": "Music", "view_count": count}
        return shared | {
            "comment_id": rng.choice([*"abcdef", ""]),
            "author_id": rng.choice("ABCDE"),
            "parent_id": rng.choice(["a", "b", ""]),
            "updated_at": rng.choice([NOON, "2022-01-01", ""]),
            "text": rng.random(),
        }

    kind = rng.choice(["comments", "comments", "videos", "channels"])
    return as_csv([row(kind) for _ in range(rng.randint(1, 6))])


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_any_history_of_changes_equals_a_build_from_nothing(folder: Folder, seed: int) -> None:
    rng = random.Random(seed)
    for _ in range(6):
        for name in rng.sample("123456", 3):
            if rng.random() < 0.25:
                (folder.raw / f"{name}.csv").unlink(missing_ok=True)
            else:
                folder.write(f"{name}.csv", random_table(rng))

        assert folder.build() == folder.build_afresh()


@pytest.mark.parametrize("step", ["_write", "save", "_merge_kind", "prune"])
def test_a_build_that_dies_is_finished_by_the_next(folder: Folder, step: str) -> None:
    folder.write("1.csv", comments("a", "b"))
    folder.write("2.csv", comments("b", "c"))
    folder.build()
    folder.write("2.csv", comments("c", "d", "e"))
    owner = merge if step == "_merge_kind" else Staging
    real = getattr(owner, step)

    def die_after(*args: Any, **kwargs: Any) -> None:
        real(*args, **kwargs)
        if owner is Staging or "comments" in args:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, die_after)
        folder.build()
    folder.write("3.csv", comments("a"))

    assert folder.build() == folder.build_afresh()


@pytest.mark.parametrize("loss", ["staging", "part", "manifest", "table", "older database"])
def test_lost_state_is_rebuilt(folder: Folder, loss: str, tmp_path: Path) -> None:
    folder.write("1.csv", comments("a"))
    folder.build()
    shutil.copy(folder.database, tmp_path / "older")
    folder.write("1.csv", comments("b", "c"))
    expected = folder.build()

    if loss == "staging":
        shutil.rmtree(folder.staging)
    elif loss == "part":
        next(folder.staging.glob("*.parquet")).write_bytes(b"PAR1")
    elif loss == "manifest":
        (folder.staging / "manifest.json").write_text("{")
    elif loss == "table":
        with duckdb.connect(folder.database) as con:
            con.execute("drop table clean.comments")
    else:
        shutil.copy(tmp_path / "older", folder.database)

    assert folder.build() == expected


def test_no_commenter_can_be_told_from_what_is_stored(folder: Folder) -> None:
    folder.write(
        "c.csv",
        "video_id,author_id,author_name,published_at,text\n"
        f"v,UCsecret,Jo Secret,{NOON},hi @secret.handle.\n"
        f"v,,Al Secret,{NOON},@Jo Secret thanks\n"
        "Al Secret,v,,UCsecret,shifted\n"
        "v,UCsecret,Jo Secret\n",
    )

    tables = folder.build(salt="secret salt")

    assert sorted(pick(tables.comments, "text")) == ["@user thanks", "hi @user."]
    assert "secret" not in (repr(tables) + staged(folder)).lower()
    assert b"secret" not in folder.database.read_bytes().lower()


def test_the_salt_decides_the_hashes(folder: Folder) -> None:
    folder.write("c.csv", comments("a"))

    hashes = [folder.build(salt=salt).comments[0]["author_id"] for salt in ("one", "it's", "one")]

    assert hashes[0] == hashes[2] != hashes[1]


def test_a_mostly_new_folder_is_merged_from_the_start(
    folder: Folder, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(merge, "REBUILD_FROM_ROWS", 0)
    folder.write("1.csv", comments("a"))
    folder.write("2.csv", comments("b"))
    folder.build()
    folder.write("2.csv", comments("a", "c", "d"))

    assert pick(folder.build().comments, "comment_id") == ["a", "c", "d"]


def test_what_the_collector_writes_is_read_whole(folder: Folder, tmp_path: Path) -> None:
    with YouTubeServer(channels=2) as server:
        summary = Collector(server, tmp_path).run()

        tables = folder.build()

        assert pick(tables.comments, "comment_id") == server.comment_ids()
        assert (len(tables.videos), len(tables.channels)) == (summary.videos, summary.channels)
        assert not any(pick(tables.rejects, "is_fault"))
