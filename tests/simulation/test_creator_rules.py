"""Worked cases for cfd, lbr, bandit and simuline."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.stats import norm

from pipeline.simulation.creators.bandit import BanditCreator
from pipeline.simulation.creators.gradient import CfdCreator, LbrCreator
from pipeline.simulation.creators.simuline import SimuLineCreator
from tests.simulation.creator_views import made, real, shares, view
from tests.simulation.worlds import GENRES, sample

TWO = ("Comedy", "Music")
REAL_ITEMS = (
    real("Music", "guitar cover"),
    real("Comedy", "guitar sketch"),
    real("Sports", "football goals"),
    real("Gaming", ""),
)


def build(policy, **options):
    return policy(policy.Options(**options))


def simuline(items=REAL_ITEMS, **options):
    return SimuLineCreator(SimuLineCreator.Options(**options), replace(sample(), items=items))


class SetLuck:
    """Gives set normal draws."""

    def __init__(self, *normals):
        self.normals = list(normals)

    def standard_normal(self, size):
        return np.array(self.normals.pop(0), float)


def probabilities(policy, items, *normals, audience=None):
    with patch("pipeline.simulation.creators.gradient.draw_creation") as draw:
        policy.create([replace(view(items, genres=TWO, audience=audience), luck=SetLuck(*normals))])
    weights = draw.call_args.args[1]
    return (weights / weights.sum()).tolist()


def shares_of(*weights):
    return pytest.approx([weight / sum(weights) for weight in weights])


def test_cfd_starts_at_its_real_history_and_stays_there_without_feedback():
    items = [real("Comedy")] * 3 + [real("Music"), made("Music")]
    assert probabilities(build(CfdCreator), items) == shares_of(3, 1)


def test_cfd_steps_towards_mean_watches_per_item_and_remembers_where_it_is():
    # x = (1, 0). Comedy has 3 watches an item and Music 4, so u = (0.6, 0.8).
    items = [real("Comedy"), real("Comedy", "", 1, 2), made("Music", 2), made("Music", 6)]
    policy, length = build(CfdCreator), np.hypot(1.06, 0.08)
    assert probabilities(policy, items) == shares_of(1.06, 0.08)
    assert probabilities(policy, items) == shares_of(1.06 / length + 0.06, 0.08 / length + 0.08)


def test_a_briefing_takes_the_place_of_own_feedback():
    audience = {"Music": 0.3, "Comedy": -1.0, "Opera": 0.7}
    policy = build(CfdCreator, step_size=0.5)
    assert probabilities(policy, [real("Comedy", "", 9)], audience=audience) == shares_of(1, 0.5)


def test_a_briefing_that_gives_no_genre_an_audience_is_as_none():
    items, audience = [real("Comedy"), made("Music", 5)], {"Opera": 1.0, "Comedy": 0.0}
    assert probabilities(build(CfdCreator), items, audience=audience) == shares_of(1, 0.1)


def test_the_chance_of_exploring_is_that_of_the_genres_never_made():
    given = view([real("Comedy")], audience={"Music": 1.0})
    assert build(CfdCreator).create([given])[0].explore_probability == pytest.approx(0.1 / 1.1)


@pytest.mark.parametrize(("direction", "expected"), [((-3, 4), (0.94, 0.08)), ((3, -4), (1, 0))])
def test_lbr_takes_a_step_only_if_it_pays(direction, expected):
    items = [real("Comedy"), made("Music", 5)]
    assert probabilities(build(LbrCreator), items, direction) == shares_of(*expected)


def test_lbr_does_not_wander_without_feedback():
    assert probabilities(build(LbrCreator), [real("Comedy")], (0, 1)) == [1, 0]


def test_the_paper_form_starts_anywhere_and_makes_its_largest_genre():
    items = [real("Comedy", "", 5)]
    assert probabilities(build(CfdCreator, paper_form=True), items, (0.6, 0.8)) == [0, 1]
    assert probabilities(build(CfdCreator, paper_form=True), items, (0.75, 0.8)) == [1, 0]
    first = shares(build(LbrCreator, paper_form=True), [real("Comedy")])
    assert first == pytest.approx([0.25] * 4, abs=0.05)


@pytest.mark.parametrize("scale", [1, 1000])
def test_the_bandit_follows_its_posterior_at_any_scale(scale):
    # Rewards are 0.5 and 1.5, so with the prior of 1 the means are 0.75 and 1.25, from 2 items.
    items = [real("Comedy"), made("Comedy", scale, scale), made("Music", 3 * scale)]
    music = shares(build(BanditCreator), items, genres=TWO)[1]
    assert music == pytest.approx(norm.cdf(0.5 / np.sqrt(2 * 0.5**2 / 2)), abs=0.03)


def test_a_briefing_is_the_bandits_prior_and_own_feedback_can_outweigh_it():
    policy, audience = build(BanditCreator, spread=0.01), {"Comedy": 0.2, "Music": 0.8}
    assert shares(policy, [real("Comedy")], 20, genres=TWO, audience=audience) == [0, 1]
    items = [made("Comedy", 9), made("Music", 1)]
    assert shares(policy, items, 20, genres=TWO, audience=audience) == [1, 0]


def test_simuline_picks_a_recent_parent_by_softmax_of_its_watches():
    items = [real("Gaming", "", 99), real("Music", "cover", 1, 1), real("Sports", "goals", 4)]
    policy = simuline(recent_items=2, temperature=2.0, neighbours=1)
    expected = [0, 0, 1 / (1 + np.e), np.e / (1 + np.e)]
    assert shares(policy, items, 400) == pytest.approx(expected, abs=0.06)


def test_simuline_drifts_only_to_genres_whose_items_share_a_word():
    assert shares(simuline(), REAL_ITEMS[:1], 200) == pytest.approx([0.5, 0, 0.5, 0], abs=0.1)
    assert shares(simuline(neighbours=1), REAL_ITEMS[:1], 20) == [0, 0, 1, 0]


def test_a_simuline_item_carries_its_place_in_its_tags_and_not_in_its_title():
    policy = simuline()
    creations = policy.create([view(REAL_ITEMS[:1], seed) for seed in range(9)])
    child = next(creation for creation in creations if creation.genre == "Comedy")
    assert (child.title, child.tags) == ("[Comedy item, step 2]", ("guitar", "cover", "sketch"))
    item = replace(made("Comedy"), title="football", tags=child.tags)
    assert [share > 0 for share in shares(policy, [item], 20)] == [True, False, True, False]


def test_simuline_keeps_the_genre_where_there_is_no_text_or_nothing_near():
    untitled = tuple(real(genre) for genre in GENRES[:2])
    assert shares(simuline(untitled), [real("Gaming")], 5) == [0, 1, 0, 0]
    assert shares(simuline(untitled), [real("Sports", "goals")], 5) == [0, 0, 0, 1]


def late_share_of_music(policy, history, audience=None):
    """Music earns five times as much as any other genre."""
    luck, late = np.random.default_rng(0), []
    for creator in range(8):
        items = list(history)
        for step in range(1, 81):
            given = view(items, [creator, step], f"c{creator}", step=step, audience=audience)
            creation = policy.create([given])[0]
            watches = int(luck.poisson(20 if creation.genre == "Music" else 4))
            items.append(replace(made(creation.genre, watches, step=step), tags=creation.tags))
        late += [item.genre == "Music" for item in items[-20:]]
    return np.mean(late)


@pytest.mark.parametrize(
    ("policy", "least"),
    [
        # These two settle at x = u, where Music's share is 20 / (20 + 3 x 4).
        (lambda: build(CfdCreator), 0.55),
        (lambda: build(LbrCreator), 0.5),
        (lambda: build(BanditCreator), 0.85),
        (lambda: simuline(tuple(real(genre, "clip") for genre in GENRES) * 9), 0.75),
    ],
    ids=["cfd", "lbr", "bandit", "simuline"],
)
def test_learning_policies_find_a_planted_best_genre(policy, least):
    assert late_share_of_music(policy(), [real(genre, "clip") for genre in GENRES]) > least


def test_cfd_needs_a_briefing_to_find_a_genre_that_it_never_made():
    history = [real("Comedy")]
    assert late_share_of_music(build(CfdCreator), history) == 0
    assert late_share_of_music(build(CfdCreator), history, {"Music": 0.9, "Comedy": 0.1}) > 0.8


@pytest.mark.parametrize(
    ("policy", "options"),
    [
        (CfdCreator, {"step_size": 1.0}),
        (BanditCreator, {"spread": 0.0}),
        (SimuLineCreator, {"temperature": 0.0}),
        (SimuLineCreator, {"recent_items": 0}),
    ],
)
def test_options_that_would_break_a_rule_are_refused(policy, options):
    with pytest.raises(ValidationError, match=next(iter(options))):
        policy.Options(**options)
