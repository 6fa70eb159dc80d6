"""The choice model: its features, its fit, and the scores on held-out decisions."""

import json
from dataclasses import asdict, replace
from math import log

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from pipeline.errors import InputError
from pipeline.evaluation.validation import genre_rules
from pipeline.evaluation.validation.creators import score_distilled_creator, score_next_genre
from pipeline.simulation.creators.choice import (
    ChoiceCreator,
    GenreChoiceModel,
    Observation,
    fit_genre_choice,
    real_observations,
    tabulate,
)
from pipeline.simulation.creators.choice_features import FEATURES, genre_features
from pipeline.simulation.creators.logit import fit_logit, probabilities
from tests.simulation.creator_views import made, real, shares
from tests.simulation.worlds import GENRES, sample

HIT, FLOP = ((made("Music", 5), made("Music", watches)) for watches in (9, 1))


def logged(rule, creators=10, each=20, genres=GENRES):
    """Creators whose next genre is rule(items, luck), and whose watches are luck."""
    luck, observations = np.random.default_rng(0), []
    for creator in range(creators):
        items = (real(genres[creator % len(genres)], "", 50),)
        for _ in range(each):
            observations.append(Observation(f"c{creator}", genres, items, rule(items, luck)))
            items += (made(observations[-1].chosen, int(luck.integers(100))),)
    return observations


def anything(items, luck):
    return GENRES[luck.integers(4)]


def keep(items, luck):
    return items[-1].genre


def switch_after_a_flop(items, luck):
    other = {"Comedy": "Gaming", "Gaming": "Comedy", "Music": "Sports", "Sports": "Music"}
    return items[-1].genre if items[-1].watches[0] >= 50 else other[items[-1].genre]


def sample_of(histories):
    genres = np.concatenate(histories)
    return replace(
        sample(),
        creator_ids=tuple(f"c{number}" for number in range(len(histories))),
        items=tuple(real(GENRES[genre]) for genre in genres),
        item_creators=np.repeat(np.arange(len(histories)), [len(h) for h in histories]),
        item_genres=genres,
        interaction_items=np.zeros(1, int),
    )


def test_features_of_a_worked_history():
    items = [real("Music"), real("Comedy", "", 1), made("Music", 2, 2), made("Music", 3)]
    recency = 0.7**3 + 0.7**2 + 0.7 + 1
    expected = {  # the three rewards rank as -2/3, 0 and 2/3
        "last": [0, 0, 1, 0],
        "last_by_streak": [0, 0, log(2), 0],
        "last_by_switching": [0, 0, 2 / 4, 0],
        "last_by_reward": [0, 0, 2 / 3, 0],
        "share": [1 / 4, 0, 3 / 4, 0],
        "recent_share": [0.49 / recency, 0, 1 - 0.49 / recency, 0],
        "genre_reward": [-2 / 3, 0, 1 / 3, 0],
        "new": [0, 1, 0, 1],
        "new_by_experience": [0, log(4), 0, log(4)],
        "new_by_switching": [0, 2 / 4, 0, 2 / 4],
        "new_by_reward": [0, 2 / 3, 0, 2 / 3],
        "new_by_choice": [0, log(2 / 4), 0, log(2 / 4)],
    }
    assert tuple(expected) == FEATURES
    assert genre_features(GENRES, items) == pytest.approx(np.array(list(expected.values())))


def test_rewards_have_no_unit_and_an_unknown_one_counts_as_middling():
    model = fit_genre_choice(logged(switch_after_a_flop))

    def probabilities_after(*watches):
        return model.probabilities(GENRES, [made("Music", *each) for each in watches]).tolist()

    assert (
        probabilities_after([1], [2])
        == probabilities_after([100], [7000, 9000])
        != probabilities_after([2], [1])
    )
    assert (
        probabilities_after([], []) == probabilities_after([3], [3]) == probabilities_after([3], [])
    )


def test_real_observations_know_only_the_creators_earlier_items():
    data = replace(sample_of([[0, 2, 2], [1], [3, 1]]), interaction_items=np.array([1, 1, 2, 4]))
    seen = [
        (o.creator_id, [(item.genre, *item.watches) for item in o.items], o.chosen)
        for o in real_observations(data)
    ]
    assert seen == [
        ("c0", [("Comedy", 0)], "Music"),
        ("c0", [("Comedy", 0), ("Music", 2)], "Music"),
        ("c2", [("Sports", 1)], "Gaming"),
    ]


def test_with_two_genres_the_fit_is_a_logistic_regression():
    observations = logged(lambda _, luck: GENRES[int(luck.random() < 0.7)], genres=GENRES[:2])
    _, choices = tabulate(observations)
    # Scaling a column by its prior's deviation gives every weight scikit-learn's unit prior.
    differences = (choices.features[:, 1] - choices.features[:, 0]).T
    columns = np.column_stack([2 * differences, np.tile([-0.5, 0.5], (len(differences), 1))])
    oracle = LogisticRegression(fit_intercept=False, tol=1e-9).fit(columns, choices.chosen)
    expected = oracle.predict_proba(columns).T
    assert probabilities(choices, *fit_logit(choices)) == pytest.approx(expected, abs=1e-3)
    model = fit_genre_choice(observations)
    last = model.probabilities(GENRES[:2], observations[-1].items)
    assert last == pytest.approx(expected[:, -1], abs=1e-3)


def test_two_dozen_decisions_teach_it_to_explore_after_a_flop():
    lessons = [Observation("c", GENRES, HIT, "Music"), Observation("c", GENRES, FLOP, "Sports")]
    policy = ChoiceCreator(fit_genre_choice(lessons * 12), "distilled")
    assert shares(policy, HIT, 200)[2] > 0.8
    assert shares(policy, FLOP, 200)[2] < 0.2


def test_a_model_is_repeatable_and_survives_json():
    model = fit_genre_choice(logged(anything))
    saved = json.loads(json.dumps(asdict(model)))
    assert GenreChoiceModel.from_dict(saved) == model == fit_genre_choice(logged(anything))
    with pytest.raises(InputError, match="other features"):
        GenreChoiceModel.from_dict({**saved, "features": ["last"]})


def test_the_genres_on_offer_may_differ_in_fitting_and_in_use():
    model = fit_genre_choice(logged(keep, genres=GENRES[:2]) + logged(keep, genres=GENRES[:0:-1]))
    opera, music = model.probabilities(("Opera", "Music"), [real("Comedy"), real("Opera")])
    assert 0 < music < 0.1 and opera + music == pytest.approx(1)


def test_nothing_to_fit_and_a_choice_not_on_offer_are_refused():
    with pytest.raises(InputError, match="no decisions"):
        fit_genre_choice([])
    with pytest.raises(ValueError, match="not on offer"):
        fit_genre_choice([Observation("c", GENRES, HIT, "Opera")])


def decisions(*chosen):
    _, choices = tabulate([Observation("c", GENRES, HIT, genre) for genre in chosen])
    return genre_rules.Decisions(choices, np.full(len(chosen), len(HIT)))


def test_the_baselines_learn_their_smoothing_from_the_training_part():
    train, test = decisions(*["Music"] * 7, "Sports", "Sports"), decisions("Comedy")
    keeps = genre_rules.keep_genre(train, test)[:, 0]
    assert keeps == pytest.approx([0.25 / 7, 0.25 / 7, 0.75, 0.25 * 5 / 7])
    # An eighth of the smoothing falls on Music; the likeliest amount leaves it 7/9 in all.
    own = genre_rules.history(train, test)[:, 0]
    assert own == pytest.approx([2 / 63, 2 / 63, 7 / 9, 10 / 63], abs=1e-4)


def test_calibrated_beats_both_baselines_where_creators_have_spells_and_favourites():
    luck, histories = np.random.default_rng(0), []
    for _ in range(60):
        favourites = luck.choice(4, 2, replace=False)
        histories.append(favourites[np.cumsum(luck.random(20) < 0.2) % 2])
    rows = score_next_genre(sample_of(histories))
    assert [row["predictor"] for row in rows] == ["calibrated", "history", "keep_genre"]
    assert {(row["decisions"], row["creators"]) for row in rows} == {(60 * 19, 60)}
    assert rows[0]["gain"] == rows[0]["ci_low"] == rows[0]["ci_high"] == 0
    assert rows[0]["accuracy"] == pytest.approx(0.8, abs=0.04)
    for row in rows[1:]:
        assert 0 < row["ci_low"] < row["gain"] < row["ci_high"]
        assert row["gain"] == pytest.approx(row["log_loss"] - rows[0]["log_loss"])
    assert json.loads(json.dumps(rows)) == score_next_genre(sample_of(histories))


def test_nothing_beats_chance_on_noise_though_the_model_could_fit_it():
    noise = sample_of(list(np.random.default_rng(0).integers(4, size=(10, 5))))
    observations = real_observations(noise)
    model = fit_genre_choice(observations)
    fitted = [model.probabilities(GENRES, o.items)[GENRES.index(o.chosen)] for o in observations]
    assert -np.log(fitted).mean() < log(4) < score_next_genre(noise)[0]["log_loss"]


@pytest.mark.parametrize("histories", [[[0]] * 9, [[0, 1]] * 9, [[0, 1] * 9] * 4])
def test_a_sample_too_small_to_split_gets_no_rows(histories):
    assert score_next_genre(sample_of(histories)) == []


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_single_genre_is_predicted_perfectly():
    rows = score_next_genre(replace(sample_of([[0] * 4] * 5), genres=GENRES[:1]))
    assert [(row["log_loss"], row["accuracy"]) for row in rows] == [(0, 1)] * 3


def test_a_distilled_model_gets_credit_for_what_no_trivial_rule_does():
    score = score_distilled_creator(logged(switch_after_a_flop))
    assert score["decisions"] == 200
    assert score["agreement"] > 0.75 and score["majority"] < 0.6
    assert score["log_loss"] < score["baseline_log_loss"]


@pytest.mark.parametrize(("rule", "creators"), [(keep, 1), (keep, 10), (lambda *_: "Sports", 10)])
def test_the_majority_is_the_best_trivial_rule(rule, creators):
    assert score_distilled_creator(logged(rule, creators))["majority"] == 1


@pytest.mark.parametrize("count", [0, 9])
def test_too_few_decisions_get_no_score(count):
    figures = dict.fromkeys(["agreement", "majority", "log_loss", "baseline_log_loss"])
    assert score_distilled_creator(logged(keep)[:count]) == {**figures, "decisions": count}
