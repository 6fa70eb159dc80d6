"""The answers here are scripted, and nobody's."""

import io
import json
import os
import pty
import sys
from unittest.mock import patch

import pytest

from pipeline.ingest.listing import list_raw
from pipeline.people.interviews.command import _Terminal
from pipeline.people.interviews.script import VIEWING_HABITS, load_script
from pipeline.people.interviews.transcripts import read_interview, read_transcripts
from pipeline.privacy.forgotten import Forgotten
from pipeline.storage.folder import DataFolder
from tests.model_server import Fault, ModelServer, valid_reply

SCRIPT = """questions = [
    { id = "a", text = "What do you watch?", follow_ups = 2 },
    { id = "b", text = "When?" },
    { id = "c", text = "With whom?", follow_ups = 1 },
]"""


def deciding(choice):
    def reply(body):
        is_decision = '"choice"' in body["messages"][1]["content"]
        return json.dumps({"choice": choice}) if is_decision else valid_reply(body)

    return reply


@pytest.fixture
def server(empty):
    with ModelServer(deciding("thin")) as server:
        empty.configure(f'[llm]\nmodel = "openai/scripted"\napi_base = "{server.url}"')
        yield server


def hold(folder, *lines, script=SCRIPT, person="r1"):
    path = folder.path.parent / "script.toml"
    path.write_text(script)
    with patch.object(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines))):
        return folder.cli("interview", person, "--script", str(path))


def saved(folder):
    return read_interview(folder.raw / "interviews" / "r1.json")


def records(folder):
    return read_transcripts(folder.raw, list_raw(folder.raw))


@pytest.mark.parametrize("lines", [[], ["no"], ["cats", "yes", "dogs"]])
def test_without_consent_nothing_is_stored_or_sent(empty, server, lines):
    outcome = hold(empty, *lines)
    assert outcome.code == 0
    assert "openai/scripted" in outcome.out and server.url in outcome.out
    assert "What do you watch?" not in outcome.out
    assert [path.name for path in empty.path.iterdir()] == ["creatorsim.toml"]
    assert server.requests == []


def test_follow_ups_stay_within_the_allowance_and_the_transcript_is_a_record(empty, server):
    assert hold(empty, "yes", "a0", "a1", "a2", "b0", "", "never read").code == 0
    turns = [(t.question_id, t.is_follow_up, t.answer) for t in saved(empty).turns]
    assert turns == [
        *[("a", False, "a0"), ("a", True, "a1"), ("a", True, "a2")],
        *[("b", False, "b0"), ("c", False, "")],
    ]
    [record] = records(empty)
    assert (record.respondent_id, record.passages[-1]) == ("r1", "Q: When?\nA: b0")
    assert "finished" in hold(empty, "yes").err


def test_a_full_answer_gets_no_follow_up_and_notes_keep_prompts_bounded(empty, server):
    server.reply = deciding("full")
    script = "".join(
        f'[[questions]]\nid = "q{n}"\ntext = "Topic {n}?"\nfollow_ups = 3\n' for n in range(25)
    )
    hold(empty, "y", *(f"answer{n} " * 500 for n in range(25)), script=script)
    state, prompts = saved(empty), [body["messages"][1]["content"] for body in server.requests]
    assert len(state.turns) == 25 and state.is_record
    notes = state.notes.splitlines()
    assert notes[-2] in prompts[-1] and notes[0] not in prompts[-1]
    assert "answer23" not in prompts[-1]
    assert max(map(len, prompts)) < 2700
    assert len(state.turns[0].answer) > 3000  # only the model's view is cut


def test_it_goes_on_from_the_same_follow_up_and_asks_again_only_if_the_terms_change(empty, server):
    assert "Stopped" in hold(empty, "yes", "a0").out
    assert records(empty) == []
    awaited, calls = saved(empty).turns[-1], len(server.requests)
    again = hold(empty).out
    assert awaited.is_follow_up and awaited.question in again and "agree" not in again
    assert len(server.requests) == calls
    assert "other questions" in hold(empty, script=SCRIPT.replace("When", "Why")).err
    empty.configure('llm.model = "none"')
    assert "no follow-ups" in hold(empty, "yes", "a1", "b0", "c0").out
    state = saved(empty)
    assert [turn.answer for turn in state.turns] == ["a0", "a1", "b0", "c0"]
    assert len(state.consents) == 2 and len(server.requests) == calls


@pytest.mark.parametrize(("reply", "failures"), [("not JSON", 5), (Fault(401), 2)])
def test_a_failing_model_is_recorded_and_the_script_goes_on(empty, server, reply, failures):
    server.reply = lambda _: reply
    assert hold(empty, "yes", "a0", "b0", "c0").code == 0
    assert len(saved(empty).failures) == failures
    assert len(records(empty)[0].passages) == 3


def test_wrong_input_is_refused(empty):
    Forgotten().plus([("respondent", "gone")]).write(DataFolder(empty.configure("").path))
    for options, words in [
        ({"person": "../r1"}, "cannot name a transcript"),
        ({"person": "gone"}, "is forgotten"),
        ({"script": "questions = ["}, "not valid"),
        ({"script": SCRIPT.replace('"b"', '"a"')}, "the id 'a'"),
        ({"script": SCRIPT.replace("follow_ups = 1", "followups = 1")}, "questions 3"),
    ]:
        outcome = hold(empty, "yes", **options)
        assert (outcome.code, words in outcome.err) == (2, True), outcome.err
    assert not empty.raw.exists()
    assert load_script(VIEWING_HABITS).questions


def test_at_a_terminal_a_paste_is_one_answer_and_typing_ahead_answers_no_new_question():
    keyboard, line = pty.openpty()
    with os.fdopen(line) as stdin, patch.object(sys, "stdin", stdin):
        person = _Terminal(has_model=True)
        os.write(keyboard, b"one\ntwo\n")
        assert person.answer("1/2", "First?") == "one\ntwo"
        assert person.afterthought() == ""
        os.write(keyboard, b"three\n")
        assert person.afterthought() == "three"
    os.close(keyboard)


def test_a_teams_own_transcripts_are_read_and_a_strange_file_is_refused(empty):
    folder = empty.raw / "interviews"
    folder.mkdir(parents=True)
    (folder / "7.md").write_text("First.\r\n \r\nSecond.", encoding="utf-16")
    (folder / "README.md").write_text("About these files.")
    assert [(r.respondent_id, r.passages) for r in records(empty)] == [("7", ("First.", "Second."))]
    (folder / "8.json").write_text('{"answers": []}')
    with pytest.raises(Exception, match=r"8\.json is not a file that"):
        records(empty)
