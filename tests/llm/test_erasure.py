import json

import pytest

from pipeline.llm.store import Call, CallStore
from pipeline.privacy.erasure.calls import erase_calls, find_calls
from pipeline.privacy.erasure.person import Person

NOTE = "Ann repairs old radios on the days that she has off"
STOCK = "This person is likely to be curious and open to new things"
SERIES = "The long and winding history of the valve radio, part"


@pytest.fixture
def store(tmp_path):
    return CallStore(tmp_path / "llm.sqlite")


def keep(store, key, subject, prompt="Say.", reply="yes", quotes=()):
    unknown = [
        "run_id",
        "step",
        "prompt_tokens",
        "completion_tokens",
        "cost_usd",
        "latency_s",
        "error",
    ]
    fields = {"invocation": "i", "model": "m", "purpose": "p", "cache_hit": False, "outcome": "ok"}
    fields |= {"subject": subject, "prompt": prompt, "reply": json.dumps({"note": reply})}
    store.keep(key, Call(**fields, **dict.fromkeys(unknown), quotes=quotes))


def keys_left(store, person):
    erase_calls(store, find_calls(store, person).ids)
    assert b"radios" not in b"".join(path.read_bytes() for path in store.path.parent.iterdir())
    with store.transaction() as database:
        return {key for (key,) in database.execute("SELECT key FROM replies")}


def test_calls_about_them_or_quoting_them_go_and_no_others(store):
    keep(store, "theirs", "R001", reply=NOTE)
    keep(store, "their stock phrase", "R001", reply=STOCK)
    keep(store, "their record", "R002", quotes=("R001",))
    keep(store, "their note", "R002", prompt=f"She said: {NOTE}")
    keep(store, "kept: their id as a word", "R002", prompt="The new Yamaha R001.")
    keep(store, "their title", "R002", prompt=f'"{SERIES} 1"')
    keep(store, "kept: a longer id", "R0012", prompt="Ask R0012.")
    keep(store, "kept: the same stock phrase", "R002", reply=STOCK)
    keep(store, "kept: quoting that", "R002", prompt=STOCK)
    keep(store, "kept: another's title", "R002", prompt=f'"{SERIES} 2"')
    keep(store, "kept: anyone's words", "R002", prompt='"Thanks!"')
    texts, lookalikes = {f"{SERIES} 1", "Thanks!"}, {f"{SERIES} 2", "Thanks!"}
    left = keys_left(store, Person(respondents={"R001"}, texts=texts, lookalikes=lookalikes))
    assert len(left) == 6 and all(key.startswith("kept") for key in left)


def test_replies_cached_by_the_first_release_are_found_by_their_text(store):
    keep(store, "theirs", "R001", reply=NOTE)
    keep(store, "as anyone's", "R001")
    keep(store, "another's", "R002")
    with store.transaction() as database:
        database.execute("DROP TABLE links")
    left = keys_left(CallStore(store.path), Person(respondents={"R001"}))
    assert left == {"as anyone's", "another's"}
