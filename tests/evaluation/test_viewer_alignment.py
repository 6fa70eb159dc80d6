import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from pipeline.agents.language import NoAnswer
from pipeline.agents.viewers.distilled import ViewerFit
from pipeline.agents.viewers.llm import LlmViewer
from pipeline.evaluation.validation import viewers as validation
from pipeline.evaluation.validation.viewers import (
    llm_viewer_calls,
    metrics,
    score_distilled,
    score_llm_viewer,
    score_viewers,
)
from pipeline.simulation.viewers.features import FEATURES
from pipeline.simulation.viewers.taste import TasteModel
from tests.simulation.worlds import USERS, sample

SAMPLE = sample()
OPTIONS = LlmViewer.Options(recent_watches=50)
HELD_OUT = np.arange(USERS * 12) % 12 >= 9
BY_GENRE = ViewerFit(tuple(float(name == "genre_share") for name in FEATURES), 0, 0, 0)


class Oracle:
    """Watches exactly what the user commented on."""

    def __init__(self, refuses=lambda index: False):
        self.refuses, self.forms = refuses, []

    def fill(self, forms):
        self.forms += forms
        return [NoAnswer("no") if self.refuses(n) else self._answer(f) for n, f in enumerate(forms)]

    def _answer(self, form):
        liked = history(form)
        return {b.name: "watch" if named(b.question)[0] in liked else "skip" for b in form.blanks}


def history(form):
    return SAMPLE.interaction_items[SAMPLE.interaction_users == int(form.subject[1:])].tolist()


def named(text):
    return [int(number) for number in re.findall(r'"Video (\d+)"', text)]


def test_metrics_worked_by_hand():
    liked, scores = np.array([1, 1, 0, 0, 0], bool), np.array([0.9, 0.4, 0.6, 0.4, 0.1])
    found = metrics(np.zeros(5, np.int64), liked, scores, scores >= 0.4)
    expected = {"accuracy": 3 / 5, "precision": 2 / 4, "recall": 1, "f1": 2 / 3, "auc": 4.5 / 6}
    assert found == expected | {"auc_ci_low": None, "auc_ci_high": None}


def test_auc_matches_scikit_learn_and_copies_of_a_users_pairs_do_not_narrow_its_interval():
    luck = np.random.default_rng(0)
    liked = luck.random(400) < 0.3
    scores = np.round(liked + luck.normal(size=400), 1)
    columns = np.arange(400) // 10, liked, scores, scores > 0
    found = metrics(*columns)
    assert found["auc"] == pytest.approx(roc_auc_score(liked, scores))
    assert found["auc_ci_low"] < found["auc"] < found["auc_ci_high"]
    assert metrics(*(np.repeat(column, 4) for column in columns)) == pytest.approx(found)


def test_planted_tastes_beat_the_trivial_viewers_whose_rows_are_known():
    rows = {(row["viewer_model"], row["m"]): row for row in score_viewers(SAMPLE)}
    assert len(rows) == 12
    for m in (1, 2, 3, 9):
        ours, watch, skip = (rows[n, m] for n in ("calibrated", "always_watch", "always_skip"))
        assert ours["auc_ci_low"] > 0.75
        assert ours["f1"] > watch["f1"] == pytest.approx(2 / (m + 2))
        assert (skip["precision"], skip["f1"], skip["auc"]) == (None, 0, 0.5)
        assert skip["accuracy"] == pytest.approx(m / (m + 1))
        assert (ours["users"], ours["pairs"]) == (USERS, USERS * 3 * (m + 1))


def test_held_out_interactions_change_no_weight_feature_or_threshold(monkeypatch):
    seen = []

    def spy(owner, name, keep):
        original = getattr(owner, name)

        def spied(*arguments):
            result = original(*arguments)
            seen.append(keep(arguments, result))
            return result

        monkeypatch.setattr(owner, name, spied)

    spy(TasteModel, "fit", lambda given, fit: [*given[0].interaction_items, *fit.weights])
    spy(validation, "thresholds", lambda _, cuts: cuts)
    items = SAMPLE.interaction_items.copy()
    items[HELD_OUT] = np.random.default_rng(0).integers(256, size=HELD_OUT.sum())
    before, after = (score_viewers(s) for s in (SAMPLE, replace(SAMPLE, interaction_items=items)))
    assert len(seen) == 6
    assert seen[:3] == seen[3:]
    assert before[3]["auc"] > 0.8 > 0.6 > after[3]["auc"]


def test_a_distilled_viewer_is_scored_by_its_own_weights():
    contrary = replace(BY_GENRE, weights=tuple(-weight for weight in BY_GENRE.weights))
    good, bad = (score_distilled(SAMPLE, fit) for fit in (BY_GENRE, contrary))
    assert [(row["viewer_model"], row["m"]) for row in good] == [
        ("distilled", m) for m in (1, 2, 3, 9)
    ]
    assert good[0]["auc"] == pytest.approx(1 - bad[0]["auc"])
    assert good[0]["auc"] > 0.7


def test_an_llm_is_asked_once_for_every_m_and_told_only_the_training_history():
    model = Oracle()
    rows = score_llm_viewer(SAMPLE, model, OPTIONS, users=7)
    assert len(model.forms) == llm_viewer_calls(SAMPLE, OPTIONS, 7) == 7 * 3 * 10 / 5
    assert all(named(form.prompt) == history(form)[:9] for form in model.forms)
    assert [(r["viewer_model"], r["users"], r["pairs"], r["f1"], r["auc"]) for r in rows] == [
        ("llm", 7, 21 * (m + 1), 1, 1) for m in (1, 2, 3, 9)
    ]
    slots = {
        slot
        for form in model.forms
        for slot, blank in enumerate(form.blanks)
        if named(blank.question)[0] in history(form)
    }
    assert slots == set(range(5))


def test_unanswered_pairs_are_counted_and_not_scored():
    rows = score_llm_viewer(SAMPLE, Oracle(lambda index: index % 2), OPTIONS, users=7)
    assert [row["pairs"] + row["fallbacks"] for row in rows] == [42, 63, 84, 210]
    assert (rows[-1]["fallbacks"], rows[-1]["accuracy"]) == (105, 1)
    silent = score_llm_viewer(SAMPLE, Oracle(lambda _: True), OPTIONS, users=7)[-1]
    assert (silent["pairs"], silent["fallbacks"], silent["auc"]) == (0, 210, None)


@pytest.mark.parametrize(("users", "items"), [([0, 1], [0, 1]), ([0] * 12, range(12))])
def test_too_small_a_sample_gives_no_rows(users, items):
    tiny = replace(SAMPLE, interaction_users=np.array(users), interaction_items=np.array(items))
    assert score_viewers(tiny) == score_distilled(tiny, BY_GENRE) == []
    assert score_llm_viewer(tiny, Oracle(), OPTIONS, users=5) == []
    assert llm_viewer_calls(tiny, OPTIONS, 5) == 0
