"""The folder's secret salt, and the re-keying of folders from before it."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.ingest.salts import Salts
from pipeline.ingest.staging import raw_connection
from pipeline.privacy import rekeying
from pipeline.privacy.secret import salts_of
from pipeline.storage.project import Project
from tests.cli.traces import files_holding
from tests.install.test_old_folders import unpack
from tests.projects import SALTS

USERS = [f"demo-user-{number:08}" for number in range(160)]


def released(raw_id, salt="creatorsim"):
    return hashlib.md5(f"{salt}:{raw_id}".encode()).hexdigest()[:20]


def opened(folder):
    """What every run begins with."""
    project = Project.open(folder.path)
    with project.database():
        return salts_of(project)


def calls(folder, query):
    with closing(sqlite3.connect(folder.path / "work/real/llm.sqlite")) as database, database:
        return database.execute(query).fetchall()


def viewers_in_runs(folder):
    files = sorted(folder.path.glob("work/real/runs/*/impressions.parquet"))
    return [each for file in files for each in pq.ParquetFile(file).read()["viewer_id"].to_pylist()]


@pytest.fixture
def old(tmp_path):
    folder = unpack("9805ed9", tmp_path)
    calls(folder, f"update calls set subject = '{released(USERS[1])}' where id = 1")
    return folder


@pytest.mark.parametrize("setting", [None, "creatorsim", "change me, and keep me private", "mine"])
def test_only_a_salt_of_the_users_own_takes_the_place_of_the_secret(setting):
    salts = Salts.of(setting, SALTS.secret)
    with raw_connection(salts) as connection:
        [(hashed, aliases)] = connection.execute("select salted('7'), aliases('7')").fetchall()
    assert (hashed, set(aliases)) == (salts.salted("7"), salts.aliases("7"))
    assert (hashed == released("7", salts.word)) == (setting == "mine")


def test_each_folder_makes_its_own_secret_once(empty, tmp_path):
    first = opened(empty.configure(""))
    other = type(empty)(tmp_path / "other").configure("")
    assert opened(empty).secret == first.secret != opened(other).secret
    assert (empty.path / "secret_salt.json").stat().st_mode & 0o077 == 0


def test_no_file_holds_the_secret_a_comment_id_or_a_guessable_hash(published):
    needles = [SALTS.secret, "demo-comment-", *map(released, USERS[:20])]
    assert files_holding(published, needles) == {"secret_salt.json"}
    assert published.value("select count(*) from small_youtube.replies")  # they still link


@pytest.mark.parametrize(
    "stop",
    [
        None,
        "_rename_subjects",
        *(pytest.param(s, marks=pytest.mark.slow) for s in ("_rekey_warehouse", "start_afresh")),
    ],
)
def test_a_released_folder_is_rekeyed_once_and_whole_with_raw_gone(old, monkeypatch, stop):
    def stopped(*_):
        raise OSError("stopped")

    def counts():
        tables = old.rows("select schema_name, table_name from duckdb_tables()")
        query = " union all ".join(f"select '{s}.{t}', count(*) from {s}.{t}" for s, t in tables)
        threads = "select count(*) from clean.comments a join clean.comments b on a.parent_id = b.comment_id"
        return sorted(old.rows(query)), old.value(threads), calls(old, "select * from replies")

    shutil.rmtree(old.raw)
    before, viewers, runs = counts(), viewers_in_runs(old), Project.open(old.path).runs.finished()
    if stop:
        with monkeypatch.context() as patch, pytest.raises(OSError, match="stopped"):
            patch.setattr(rekeying, stop, stopped)
            opened(old)

    salts = opened(old)

    new = {released(user): salts.salted(user) for user in USERS}
    assert viewers_in_runs(old) == [new[each] for each in viewers]
    assert {each for (each,) in old.rows("select viewer_id from sim.impressions")} <= {
        *new.values()
    }
    assert calls(old, "select subject from calls where id = 1") == [(salts.salted(USERS[1]),)]
    assert (counts(), Project.open(old.path).runs.finished()) == (before, runs)
    if not stop:
        assert files_holding(old, [*new, "demo-comment-"]) == set()


@pytest.mark.parametrize("is_rekeyed", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_viewer_of_a_released_folder_is_forgotten_by_their_old_hash(old, is_rekeyed):
    hashed = viewers_in_runs(old)[0]
    shutil.rmtree(old.raw)
    stored = opened(old).rekeyed(hashed) if is_rekeyed else hashed
    assert files_holding(old, [stored])
    assert old.cli("forget", hashed).code == 0
    assert files_holding(old, [stored]) == set()


def test_rekeying_keeps_hashes_under_an_own_salt_and_takes_keys_out_of_old_runs(old):
    settings = old.path / "creatorsim.toml"
    settings.write_text('clean.salt = "mine"\n' + settings.read_text())
    run = min(old.path.glob("work/real/runs/*/"))
    own, guessable = released(USERS[1], "mine"), released(USERS[2])
    rows = {
        "key": ["ranker_options.url", "simulation.include_viewers"],
        "value": ["http://me:made-up@host", json.dumps([own, guessable])],
    }
    pq.write_table(pa.table(rows), run / "run_settings.parquet")
    record = json.loads((run / "run.json").read_text()) | {"scenario": "a+api_key=made-up+n=1"}
    (run / "run.json").write_text(json.dumps(record))

    salts = opened(old)

    values = pq.ParquetFile(run / "run_settings.parquet").read()["value"].to_pylist()
    assert values == ["http://me:[redacted]@host", json.dumps([own, salts.rekeyed(guessable)])]
    assert files_holding(old, ["made-up"]) == set()


def test_forget_refuses_a_folder_whose_secret_is_lost_or_damaged(copy):
    (copy.path / "secret_salt.json").write_text("{}")
    assert "is damaged" in copy.cli("forget", USERS[0]).err
    (copy.path / "secret_salt.json").unlink()
    assert "Restore it" in copy.cli("forget", USERS[0]).err
    assert not (copy.path / "forgotten.txt").exists()


def test_another_secret_draws_the_same_people_in_the_same_order(copy):
    def drawn(database, salts):
        with duckdb.connect(database, read_only=True) as connection:
            users = connection.execute("from small_youtube.users order by draw_order").fetchall()
        raw = {salts.salted(f"demo-user-{number:08}"): number for number in range(400)}
        return [(raw[user], *rest) for user, *rest in users]

    before = drawn(copy.warehouse, SALTS)
    copy.with_secret("0" * 64).run("--until", "sample")
    assert drawn(copy.warehouse, Salts.of(None, "0" * 64)) == before
