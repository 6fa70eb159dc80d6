"""Videos' content vectors."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.ingest.checks import check_clean
from pipeline.storage.database import connect
from tests.ingest.folder import NOON, as_csv, as_lines, pick


def videos(*vectors, header="embedding", prefix="v"):
    same = {"channel_id": "c", "genre": "Music", "published_at": NOON}
    return [{"video_id": f"{prefix}{i}", **same, header: each} for i, each in enumerate(vectors)]


def as_parquet(rows, vector_type):
    table, file = pa.Table.from_pylist(rows), io.BytesIO()
    pq.write_table(table.set_column(4, "embedding", table[4].cast(vector_type)), file)
    return file.getvalue()


ROWS = videos([0.5, -2.0], None)
SAVED = {
    "json.csv": as_csv(videos("[0.5, -2]", "", header="Vector")),
    "numpy.csv": as_csv(videos("[ 5.0e-01\n -2.0e+00]", "nan")),
    "spaces.csv": as_csv(videos("0.5 -2", "[]")),
    "lines.jsonl": as_lines(ROWS),
    "list.parquet": as_parquet(ROWS, pa.large_list(pa.float32())),
    "fixed.parquet": as_parquet(ROWS, pa.list_(pa.float64(), 2)),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_vector_is_read_however_it_is_saved(folder, name):
    folder.write(name, SAVED[name])

    assert pick(folder.build().videos, "vector") == [[0.5, -2], None]


@pytest.mark.parametrize(
    ("vector", "cause"),
    [
        ("[1, 2, 3]", "different lengths: 2 at row 2, and 3 at row 4"),
        ("[1, NaN]", "not a finite number at row 4"),
        ("1 1e999", "not a finite number at row 4"),
        ("[1, null]", "not a finite number at row 4"),
        ("[1 ... 2]", "not a finite number at row 4"),
    ],
)
def test_a_bad_vector_is_refused_with_its_place(folder, vector, cause):
    folder.write("videos.csv", as_csv(videos("[1, 2]", "", vector)))

    assert cause in folder.build().refusal("videos.csv")


def test_vectors_of_different_lengths_in_two_files_fail_the_gate(folder):
    folder.write("a.jsonl", as_lines(videos([1, 2], prefix="a")))
    folder.write("b.jsonl", as_lines(videos([1, 2, 3], prefix="b")))
    folder.build()

    with connect(folder.database) as con:
        (failed,) = (c for c in check_clean(con, 0.05, needs_comments=False) if not c.passed)

    assert "2 for a0, and 3 for b0" in failed.message
