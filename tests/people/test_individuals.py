from dataclasses import replace
from zlib import crc32

import numpy as np
import pytest

from pipeline.agents.language import NoAnswer
from pipeline.people.prediction import habits, youtube
from pipeline.people.prediction.agents import Agents
from pipeline.people.prediction.bands import subgroups_of
from pipeline.people.prediction.baselines import fitted, majority
from pipeline.people.prediction.conditions import CONDITIONS, WITHOUT_LLM
from pipeline.people.prediction.design import Design
from pipeline.people.prediction.direct import CHOOSING
from pipeline.people.prediction.intervals import interval, parity, ratio, resampled_means
from pipeline.people.prediction.questioning import ANSWERING, in_words
from tests.people.panels import COLOURS, COLUMNS, population, waves

ASKING = [name for name in CONDITIONS if name not in (*WITHOUT_LLM, "combined")]


class Echo:
    """Its text is a digest of the prompt, so whatever reached one shows in all that follow."""

    def __init__(self, refuses=lambda form: False):
        self.forms, self.refuses = [], refuses

    def fill(self, forms):
        self.forms += forms
        return [NoAnswer("scripted") if self.refuses(form) else self._reply(form) for form in forms]

    def choose(self, choices):
        self.forms += choices
        return [
            NoAnswer("scripted") if self.refuses(c) else (1 / len(c.options),) * len(c.options)
            for c in choices
        ]

    def _reply(self, form):
        digest = crc32(form.prompt.encode())
        return {b.name: b.options[-1] if b.options else f"text {digest}" for b in form.blanks}

    def prompts(self, subject, question):
        step = [column.name for column in COLUMNS].index(question)
        asked = (f for f in self.forms if f.purpose in (ANSWERING, CHOOSING))
        return [f.prompt for f in asked if (f.subject, f.step) == (subject, step)]


def run(people, conditions=ASKING, model=None, embedder=None, characters=10_000, **design):
    model, design = model or Echo(), Design.of(people, **design)
    agents = Agents(design, conditions, model, embedder, characters)
    return model, [row for batch in design.batches() for row in agents.answer(batch)[0]]


def flipped(wave, *names):
    other = dict(zip(COLOURS, reversed(COLOURS), strict=True))
    return {r: own | {name: other[own[name]] for name in names} for r, own in wave.items()}


@pytest.mark.parametrize("folds", [1, 2, 5])
def test_no_prompt_changes_with_the_held_out_group_or_the_second_wave(folds):
    first, second = waves()

    def prompts(first, second):
        return run(population(first, second), folds=folds)[0].prompts("r1", "hat")

    assert len(prompts(first, second)) == 6  # other_person reuses the donor's own
    changed = flipped(second, "hat", "coat", "door", "car")
    assert prompts(flipped(first, "hat", "coat"), changed) == prompts(first, second)
    assert prompts(flipped(first, "door"), second) != prompts(first, second)


def test_each_condition_shows_its_own_part_of_the_record():
    people = population(interviews={"r1": [f"Story {n}." for n in range(15)]})

    def prompt(condition):
        [only] = run(people, [condition])[0].prompts("r1", "hat")
        return only

    full = prompt("full")
    assert all(part in full for part in ("Story 14.", "region: south", "Which car", "Which door"))
    assert full.count("'s note: text") == 4
    assert 2 <= prompt("partial").count("\n- ") <= 4  # of 20 lines, less any held out
    assert prompt("demographics").split("\n")[1:3] == ["- region: south", ""]
    for condition in ("summary", "persona"):
        assert "- " not in prompt(condition)
        assert ": text" in prompt(condition)


def test_the_control_asks_with_the_record_and_under_the_name_of_another():
    model, rows = run(population(*waves(17)), ["other_person"])
    assert len({row.person_id for row in rows}) == 17
    assert all(row.donor_id != row.person_id for row in rows)
    assert all(model.prompts(row.donor_id, row.question) for row in rows)


def test_a_passage_that_repeats_a_question_is_held_out_with_its_group():
    people = population(interviews={"r1": ["Q: So, which COAT do you wear?\nA: A woollen one."]})
    model, _ = run(people, ["full"])
    assert "woollen" not in model.prompts("r1", "hat")[0]
    assert "woollen" in model.prompts("r1", "door")[0]


def test_a_long_record_is_cut_to_what_bears_on_the_question():
    class ByKeyword:
        def embed(self, texts):
            return np.array([[1.0, 0] if "car" in text else [0, 1.0] for text in texts])

    passages = [f"On day {n} it rained and rained." for n in range(200)] + ["My car is old."]
    model, _ = run(population(interviews={"r1": passages}), ["full"], None, ByKeyword(), 1000)
    [prompt] = model.prompts("r1", "car")
    assert "My car is old." in prompt
    assert "region: south" in prompt
    assert 900 < sum(len(line) + 1 for line in prompt.split("\n") if line[:2] == "- ") <= 1000
    assert "My car is old." not in model.prompts("r1", "hat")[0]


def test_nothing_answers_in_the_models_name():
    _, rows = run(population(), model=Echo(lambda form: form.purpose != ANSWERING))
    outcomes = {row.condition: (row.answer, row.fallback_reason) for row in rows}
    assert outcomes["summary"] == (None, "no valid summary: scripted")
    assert outcomes["full"] == ("blue", "no valid expert notes: scripted")
    assert outcomes["demographics"] == ("blue", None)
    _, rows = run(population(), model=Echo(lambda form: form.purpose in (ANSWERING, CHOOSING)))
    assert {(row.answer, row.fallback_reason) for row in rows} == {(None, "scripted")}


def test_those_asked_stay_when_others_arrive_and_signs_keep_their_meaning():
    few, many = (Design.of(population(*waves(count))).people for count in (10, 30))
    assert [p.id for p in many if int(p.id[1:]) < 10] == [p.id for p in few]
    assert list(map(in_words, ["<$5", "> 5", ">=5"])) == ["under $5", "over 5", "at least 5"]


def accuracy(people, rows):
    first = {person.id: person.first for person in people.people}
    return np.mean([row.answer == first[row.person_id][row.question] for row in rows])


def test_the_fitted_model_learns_from_others_and_never_from_the_person():
    people = population(*waves(200, noise=0.05))
    assert accuracy(people, fitted(people, 0)) > accuracy(people, majority(people)) + 0.2
    # Many features of each person's own would give a fit that saw them every answer.
    noise = population(*waves(60, noise=0.5))
    marked = [
        replace(
            person,
            record=[replace(person.record[0], feature=f"{person.id} {n}") for n in range(200)],
        )
        for person in noise.people
    ]
    assert accuracy(noise, fitted(replace(noise, people=marked), 0)) < 0.62


def test_many_numbers_make_four_bands():
    found = subgroups_of([*map(str, range(18, 57)), "57 or older", "Refused"])
    assert set(found.values()) == {"18 to 27", "28 to 37", "38 to 47", "48 to 57", "Refused"}
    assert subgroups_of(["1", "2"]) == {"1": "1", "2": "2"}


def viewer(genres, creators="aaabbbccdddd"):
    events = [
        habits.Event(f"Title {day}{genre}", genre, creator, 3.0 * day, 3.0 * day - 0.5)
        for day, (genre, creator) in enumerate(zip(genres, creators, strict=True))
    ]
    histories = {"v": events, "too few": events[:5]}
    [person] = youtube.youtube_population(habits.VIEWERS, histories, "GMN", {}).people
    return person


def test_a_viewers_later_periods_are_the_waves_and_leave_no_trace_in_the_record():
    person = viewer("GGGGMM" + "MNN" + "GGG", "aaaabb" + "ccb" + "aaa")
    assert person.first == {
        "main_genre": "N",
        "one_genre": "No",
        "new_genre": "Yes",
        "pace": "One to seven days",
        "returns": "No",
        "new_channels": "Yes",
        "early": "Yes",
    }
    assert (person.second["main_genre"], person.second["returns"]) == ("G", "Yes")
    other = viewer("GGGGMM" + "GGG" + "NNN", "aaaabb" + "aaa" + "zzz")
    assert (other.record, other.subgroups) == (person.record, person.subgroups)


@pytest.mark.parametrize("people", [8, 60])
def test_intervals_cover_a_ratio_of_means(people):
    luck, covered = np.random.default_rng(0), 0
    for _ in range(200):
        retest = luck.beta(7, 3, people)
        means = resampled_means(
            np.column_stack([luck.binomial(20, 0.8 * retest) / 20, retest]), luck
        )
        low, high = interval(ratio(*means.T), people)
        covered += low <= 0.8 <= high
    assert 182 <= covered <= 198


def test_parity_tells_a_real_gap_from_that_which_noise_makes():
    luck = np.random.default_rng(0)

    def test(*means):
        groups = [np.column_stack([luck.normal(m, 0.15, 25), np.ones(25)]) for m in means]
        return parity(groups, [resampled_means(group, luck)[:, 0] for group in groups], luck)

    alike = [test(*[0.6] * 5) for _ in range(20)]
    assert sum(each.ci_low > 0 for each in alike) <= 3
    assert sum(each.p_value < 0.05 for each in alike) <= 3
    # The expected range of five normal means is 2.326 of their standard error.
    chance = np.mean([each.chance_difference for each in alike])
    assert chance == pytest.approx(2.326 * 0.15 / 5, rel=0.05)
    apart = test(0.6, 0.6, 0.6, 0.6, 0.3)
    assert 0 < apart.ci_low < 0.3 < apart.ci_high
    assert apart.p_value < 0.01
