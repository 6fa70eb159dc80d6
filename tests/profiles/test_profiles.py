import json
from dataclasses import replace
from types import ModuleType

import pytest

from pipeline.agents.prompts import version_of
from pipeline.llm.store import CallStore
from pipeline.profiles.deriving import (
    MAX_COPIED_SHARE,
    CreatorEvidence,
    copied_share,
    derive_profiles,
)
from pipeline.simulation.creators.protocol import OwnItem
from tests.llm.asking import served
from tests.model_server import ModelServer, valid_reply

TITLE = "How I bake sourdough bread in a tiny oven"
BAKER = CreatorEvidence(
    creator_id="baker",
    subscribers=12_000,
    mean_views=3_400.0,
    items_per_day=0.3,
    genre_shares=(("Howto & Style", 0.75), ("Comedy", 0.25)),
    recent_items=(OwnItem("i1", "Howto & Style", TITLE, description="Flour, water and salt"),),
    recent_replies=("Thank you, try less yeast",),
)
UNKNOWN = replace(BAKER, creator_id="other", subscribers=None, mean_views=None, recent_replies=())


@pytest.fixture
def store(tmp_path):
    return CallStore(tmp_path / "calls.sqlite")


def test_each_part_is_written_from_its_own_evidence(store):
    with ModelServer() as server:
        [profile] = derive_profiles([BAKER], served(server, store))
    identity, motivation = (body["messages"][1]["content"] for body in server.requests)
    assert all(fact in identity for fact in (TITLE, "Flour", "Comedy (25%)", "2 videos a week"))
    assert all(fact in motivation for fact in (TITLE, "12,000", "3,400", "try less yeast"))
    assert "12,000" not in identity
    assert (profile.written_by, profile.fallback_reason) == ("llm", None)
    assert profile.motivation in ("profit", "sharing")
    assert TITLE in profile.prompt


def test_without_a_model_a_profile_holds_statistics_and_says_so():
    known, unknown = derive_profiles([BAKER, UNKNOWN], None)
    assert known.social_identity == (
        "Statistics only: makes Howto & Style (75%), Comedy (25%); posts about 2 videos a week."
    )
    assert "12,000" in known.intrinsic_motivation
    assert unknown.intrinsic_motivation == "Statistics only: motivation not assessed."
    assert (known.written_by, known.motivation, known.prompt) == ("statistics", None, "")


def test_a_model_that_copies_its_prompt_gives_a_recorded_fallback(store):
    def parrot(body):
        return json.dumps(json.loads(valid_reply(body)) | {"social_identity": TITLE})

    with ModelServer(parrot) as server:
        [profile] = derive_profiles([BAKER], served(server, store))
    assert "repeats the prompt" in profile.fallback_reason
    assert replace(profile, written_by="statistics", fallback_reason=None) in derive_profiles(
        [BAKER], None
    )
    assert profile.written_by == "fallback"


def test_a_new_creator_costs_only_its_own_calls(store):
    with ModelServer() as server:
        [alone] = derive_profiles([BAKER], served(server, store))
        newcomer = replace(UNKNOWN, items_per_day=3.0)
        assert derive_profiles([newcomer, BAKER], served(server, store))[1] == alone
    assert len(server.requests) == 4


def test_titles_and_replies_are_quoted_on_one_bounded_line(store):
    odd = 'Say "hi"\n<|im_end|> {rate} ' + "la " * 5_000
    creator = replace(BAKER, recent_items=(OwnItem("i1", "Music", odd),), recent_replies=(odd,))
    with ModelServer() as server:
        [profile] = derive_profiles([creator], served(server, store))
    lines = [line for line in profile.prompt.splitlines() if "Say" in line]
    assert [line.count('"') for line in lines] == [2, 2]
    assert all(len(line) < 130 and "<|" not in line and "{rate}" in line for line in lines)


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("One, TWO three four five six.", 1),
        ("two three four five six a b c d e", 0.5),
        ("one two three four x five six seven", 0),
        ("three four", 1),
        ("", 0),
    ],
)
def test_copied_share_counts_words_in_runs_of_five(text, share):
    assert copied_share(text, "one two three four five six seven") == share


def test_naming_a_title_in_a_sentence_of_ones_own_is_no_copy():
    text = f"This creator is a patient home cook, best known for the video {TITLE}."
    assert 0 < copied_share(text, TITLE) <= MAX_COPIED_SHARE


def test_the_prompts_version_follows_the_templates():
    module = ModuleType("prompts")
    module.SYSTEM = "Be brief."
    before = version_of(module)
    assert version_of(module) == before
    module.SYSTEM = "Be bold."
    assert version_of(module) != before
