import itertools
import shutil

import pytest

from pipeline.errors import CreatorsimError
from pipeline.orchestration.publish import publish
from pipeline.report import paper_folder
from pipeline.report.paper_folder import is_complete, write_paper
from pipeline.storage.project import Project

OLD = {"a.tex": b"old a", "b.svg": b"old b", "same.tex": b"same"}
NEW = {"a.tex": b"new a", "c.svg": b"new c", "same.tex": b"same"}


def held(folder):
    return {p.name: p.read_bytes() for p in folder.iterdir() if p.name != ".creatorsim-files.json"}


def test_our_outdated_files_go_and_the_users_stay(tmp_path):
    write_paper(tmp_path, OLD)
    (tmp_path / "main.tex").write_text("my paper")
    write_paper(tmp_path, NEW)
    assert held(tmp_path) == NEW | {"main.tex": b"my paper"}


def test_a_file_that_the_user_edited_or_named_like_ours_is_kept(tmp_path):
    write_paper(tmp_path, OLD)
    mine = {"a.tex": "edited", "b.svg": "edited too", "c.svg": "mine", "c.yours-1.svg": "also"}
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    write_paper(tmp_path, NEW)
    assert held(tmp_path) == NEW | {
        "a.yours-1.tex": b"edited",
        "b.svg": b"edited too",
        "c.yours-1.svg": b"also",
        "c.yours-2.svg": b"mine",
    }


@pytest.mark.parametrize("writes_before_the_kill", range(4))
def test_the_next_publication_clears_up_after_a_kill(tmp_path, monkeypatch, writes_before_the_kill):
    write_paper(tmp_path, OLD)
    calls, move = itertools.count(), paper_folder.move_into_place

    def dying(draft, path):
        if next(calls) == writes_before_the_kill:
            draft.write_text("half")
            raise KeyboardInterrupt
        move(draft, path)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(paper_folder, "move_into_place", dying)
        write_paper(tmp_path, NEW)
    visible = {name: text for name, text in held(tmp_path).items() if not name.startswith(".")}
    assert visible == OLD or visible.items() <= NEW.items()
    write_paper(tmp_path, {"d.tex": b"later"})
    assert held(tmp_path) == {"d.tex": b"later"}


def test_without_a_sound_manifest_nothing_is_removed(tmp_path):
    write_paper(tmp_path, OLD)
    (tmp_path / ".creatorsim-files.json").write_text("[")
    assert not is_complete(tmp_path)
    write_paper(tmp_path, NEW)
    assert held(tmp_path) == NEW | {"b.svg": b"old b", "a.yours-1.tex": b"old a"}


def test_a_file_in_the_folders_place_gets_one_message(tmp_path):
    (tmp_path / "paper").write_text("mine")
    with pytest.raises(CreatorsimError, match="Make it a folder"):
        write_paper(tmp_path / "paper", NEW)
    assert (tmp_path / "paper").read_text() == "mine"


def test_publishing_brings_back_a_lost_folder(published, copy):
    shutil.rmtree(copy.path / "paper")
    publish(Project.open(copy.path))
    again, before = held(copy.path / "paper"), held(published.path / "paper")
    assert again.keys() == before.keys()
    # A PDF's objects are written in no fixed order.
    assert all(again[name] == before[name] for name in before if not name.endswith(".pdf"))
