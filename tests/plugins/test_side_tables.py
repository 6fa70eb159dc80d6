import pandas as pd
import pytest

from pipeline.errors import InputError
from pipeline.ingest.settings import CleanSettings
from pipeline.ingest.side_tables import read_side_table

EXPECTED = {"channel_id": ["12", "UCé"], "boost": [1.5, -0.25], "note": ["a, b", "c"]}


def read(tmp_path, content, name="boosts.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_side_table(tmp_path / name, CleanSettings())


@pytest.mark.parametrize(
    "content",
    [
        'channel_id,boost,note\n12,1.5,"a, b"\nUCé,-0.25,c\n',
        '\ufeffChannel ID, Boost, Note\r\n\r\n12, 1.5, "a, b"\r\n,,\r\nUCé , -0.25, c',
        "Boosts, for March;;\n\nCHANNEL_ID;boost;note\n12;1,5;a, b\nUCé;-0,25;c\n".encode("cp1252"),
        "channel_id\tboost\tnote\n12\t1.5\ta, b\nUCé\t-0.25\tc\n".encode("utf-16"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content).to_dict("list") == EXPECTED


def test_ids_stay_text_in_parquet_and_with_leading_zeros(tmp_path):
    content = pd.DataFrame({"Channel ID": [12], "boost": [2]}).to_parquet()
    assert read(tmp_path, content, "b.parquet").to_dict("list") == {
        "channel_id": ["12"],
        "boost": [2],
    }
    table = read(tmp_path, 'code,views,gap\n007,"1,200,000",\n8,900,1')
    assert table[["code", "views"]].to_dict("list") == {
        "code": ["007", "8"],
        "views": [1200000, 900],
    }
    assert table["gap"].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("\n", "is empty"),
        ("id;boost\na;1,000", "thousands or decimals"),
        ("id,boost\na,1,5", "more cells than its header"),
        ("id,Boost,boost\na,1,2", "two columns named 'boost'"),
    ],
)
def test_a_doubtful_table_is_refused_by_name(tmp_path, content, words):
    with pytest.raises(InputError, match=f"boosts.csv.*{words}"):
        read(tmp_path, content)


def test_a_missing_table_is_refused_before_any_work(empty):
    options = "ranker_options.boosts.side_table = 'gone.csv'"
    empty.configure(f"[scenarios.a]\ncreator = 'history'\nranker = 'mine:A'\n{options}")
    (empty.path / "mine.py").write_text("class A: pass")
    outcome = empty.cli("run")
    assert (outcome.code, "gone.csv" in outcome.err, "clean:" in outcome.err) == (2, True, False)
