"""An id that names two people, and the question that `forget` asks in a terminal."""

import os
import subprocess
import sys

import pytest

from pipeline.ingest.clean import build_clean
from pipeline.privacy.forgotten import Forgotten
from pipeline.privacy.secret import salts_of
from pipeline.storage.project import Project
from tests.projects import command


@pytest.fixture
def folder(empty):
    """Viewer 7 is not creator 7, nor slate 7. Creator 8 only answers on their own video."""
    empty.configure("").raw.mkdir()
    files = {
        "videos": "video_id,channel_id,category_id,published_at\n"
        "a,7,10,2021-01-01\nb,8,10,2021-01-01\n",
        "comments": "comment_id,video_id,author_id,published_at\n"
        "1,b,7,2021-01-02\n7,b,9,2021-01-02\n3,a,9,2021-01-02\n4,b,8,2021-01-03\n",
        "log": "viewer_id,video_id,shown_at,clicked,slate_id\n"
        "7,b,2021-01-02,1,1\n9,b,2021-01-02,1,7\n",
    }
    for name, text in files.items():
        (empty.raw / f"{name}.csv").write_text(text)
    clean(empty)
    empty.warehouse.write_bytes((empty.path / "work/real/build.duckdb").read_bytes())
    return empty


def clean(folder):
    """Load raw/, and count the videos, comments and impressions."""
    project = Project.open(folder.path)
    settings, forgotten = project.settings, Forgotten.read(project.folder)
    with project.database() as connection:
        options = settings.clean, settings.columns, forgotten, salts_of(project)
        build_clean(connection, folder.raw, project.raw_files(), project.staging, *options)
        connection.execute("""
            create table if not exists ops.status as select false as is_synthetic;
            create table if not exists ops.llm_calls (subject varchar)
        """)
        return connection.execute(COUNTS).fetchall()


COUNTS = "select " + ", ".join(
    f"(select count(*) from clean.{name})" for name in ("videos", "comments", "impressions")
)


@pytest.mark.parametrize("source", [[], ["--source", "youtube"], ["--yes"]])
def test_an_id_of_a_viewer_and_of_a_creator_is_refused(folder, source):
    outcome = folder.cli("forget", "7", *source)
    assert (outcome.code, "--source viewer or --source creator" in outcome.err) == (2, True)
    assert folder.rows(COUNTS) == [(2, 4, 2)] and not (folder.path / "forgotten.txt").exists()


@pytest.mark.parametrize(("source", "left"), [("viewer", (2, 3, 1)), ("creator", (1, 3, 2))])
def test_source_takes_that_person_alone_now_and_from_later_loads(folder, source, left):
    assert f"Forgot the {source}" in folder.cli("forget", "7", "--source", source).out
    assert folder.rows(COUNTS) == clean(folder) == [left]


def test_a_dry_run_counts_what_would_go_and_takes_nothing(folder):
    warehouse = folder.warehouse.read_bytes()
    assert "clean.comments: 1" in folder.cli("forget", "7", "--source", "viewer", "--dry-run").out
    assert folder.warehouse.read_bytes() == warehouse and clean(folder) == [(2, 4, 2)]
    assert not (folder.path / "forgotten.txt").exists()


def test_a_viewers_hash_names_the_viewer_alone(folder):
    hashed = salts_of(Project.open(folder.path)).salted("7")
    assert folder.cli("forget", hashed).code == 0
    assert folder.rows(COUNTS) == clean(folder) == [(2, 3, 1)]


def test_a_creators_own_replies_are_no_second_person_and_keep_no_later_viewer_out(folder):
    assert "Forgot the creator" in folder.cli("forget", "8").out
    (folder.raw / "later.csv").write_text("video_id,author_id,published_at\na,8,2021-02-01\n")
    assert clean(folder) == [(1, 2, 0)]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("typed", "options", "code"),
    [
        (b"\n", [], 1),
        pytest.param(b"\x04", [], 1, marks=pytest.mark.slow),
        pytest.param(b"y\n", [], 0, marks=pytest.mark.slow),
        pytest.param(b"", ["--yes"], 0, marks=pytest.mark.slow),
    ],
)
def test_a_terminal_is_shown_what_will_go_and_asked(folder, typed, options, code):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    arguments = command(folder, "forget", "9", *options)
    done = subprocess.run(arguments, stdin=terminal, capture_output=True, text=True, timeout=120)
    for each in keyboard, terminal:
        os.close(each)
    assert (done.returncode, (folder.path / "forgotten.txt").exists()) == (code, code == 0)
    assert ("clean.comments: 2" in done.stderr and "[y/N]" in done.stderr) == (not options)
