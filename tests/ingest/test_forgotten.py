import hashlib

import pyarrow.parquet as pq
import pytest

from pipeline.errors import CreatorsimError
from pipeline.privacy.forgotten import NOBODY, Forgotten
from pipeline.storage.folder import DataFolder
from tests.ingest.folder import COMMENTS, NOON, VIDEOS, pick

GONE, KEPT = "UC" + "g" * 22, "UC" + "k" * 22


def reply(comment_id, to):
    """As the API gives it, without its video."""
    snippet = {"parentId": to, "authorChannelId": {"value": "bob"}, "publishedAt": NOON}
    return {"items": [{"kind": "youtube#comment", "id": comment_id, "snippet": snippet}]}


def staged(folder):
    rows = [pq.read_table(part).to_pylist() for part in folder.staging.glob("*.parquet")]
    return str(rows) + (folder.staging / "manifest.json").read_text()


def test_someone_forgotten_under_a_number_as_a_file_spelt_it_stays_out(folder):
    folder.write("v.csv", f"{VIDEOS}v1,{KEPT},10,{NOON},A,1\n")
    folder.write("a.csv", f"{COMMENTS}first,v1,11.0,{NOON},secret\nsecond,v1,110,{NOON},hello\n")
    folder.forgotten = NOBODY.plus([("commenter", "11.0")])
    assert pick(folder.build().comments, "comment_id") == ["second"]


@pytest.mark.parametrize("listed", ["ann", hashlib.md5(b"creatorsim:ann").hexdigest()[:20]])
def test_a_commenters_rows_become_rejects_and_replies_to_them_stay(folder, listed):
    folder.write("v.csv", f"{VIDEOS}v1,{KEPT},10,{NOON},A,1\n")
    folder.write("a.csv", f"{COMMENTS}first,v1,ann,{NOON},secret\nsecond,v1,bob,{NOON},hello\n")
    folder.write("r.json", reply("third", to="first"))
    assert len(folder.build().comments) == 3

    folder.forgotten = NOBODY.plus([("commenter", listed), ("respondent", "bob")])
    tables = folder.build()

    assert pick(tables.comments, "comment_id", "video_id") == [("second", "v1"), ("third", "v1")]
    assert pick(tables.rejects, "file", "reason", "is_fault") == [("a.csv", "forgotten", False)]
    folder.write("b.csv", f"{COMMENTS}fourth,v1,ann,{NOON},secret\n")
    assert folder.build().comments == tables.comments
    assert "secret" not in staged(folder)


def test_a_creator_takes_their_videos_along_and_is_masked_in_others_texts_and_file_names(folder):
    folder.write("v.csv", f"{VIDEOS}theirs,{GONE},10,{NOON},Secret,1\nv2,{KEPT},10,{NOON},B,1\n")
    folder.write(f"{GONE}.csv", f"channel_id,title\n{GONE},Secret\n")
    lines = (
        f"c1,theirs,bob,{NOON},Secret\nc2,v2,{GONE},{NOON},Secret\nc3,v2,bob,{NOON},see {GONE}\n"
    )
    folder.write("c.csv", COMMENTS + lines)
    folder.write("r.json", reply("c4", to="c1"))
    folder.forgotten = NOBODY.plus([("creator", GONE), ("commenter", GONE), ("video", "theirs")])

    tables = folder.build()

    assert (pick(tables.videos, "video_id"), pick(tables.comments, "comment_id")) == (
        ["v2"],
        ["c3"],
    )
    assert pick(tables.rejects, "reason", "is_fault") == [("forgotten", False)] * 5
    assert not [word for word in (GONE, "theirs", "Secret") if word in f"{tables}{staged(folder)}"]


def test_the_list_names_nobody_and_damage_to_it_is_not_passed_over(tmp_path):
    folder = DataFolder(tmp_path)
    NOBODY.plus([("creator", GONE)]).write(folder)
    text = folder.forgotten.read_text()
    assert GONE not in text and Forgotten.read(folder).holds("creator", GONE)
    folder.forgotten.write_text(text[:-5])
    with pytest.raises(CreatorsimError, match="Line 3"):
        Forgotten.read(folder)
