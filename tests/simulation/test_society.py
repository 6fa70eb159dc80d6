"""Contacts, activity, drift, influence and leaving."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.setup import NO_REPLIES
from pipeline.simulation.society.activity import pareto_activity, pareto_shape
from pipeline.simulation.society.drift import MovingTastes
from pipeline.simulation.society.ties import community, strongest_ties, unlike_ties
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action
from tests.agents.minds import outline, rows, simulation
from tests.simulation.worlds import USERS, sample, world


def sample_of(*histories):
    users = np.repeat(np.arange(len(histories)), list(map(len, histories)))
    return replace(sample(), interaction_users=users, interaction_items=np.concatenate(histories))


def pairs(found):
    return {kind: sorted(map(tuple, own.tolist())) for kind, own in found.items()}


def test_a_reply_is_a_stronger_tie_than_shared_videos_and_strangers_have_none():
    real, members = sample_of([0, 1], [0, 1], [1, 2], [9]), np.arange(4)
    assert pairs(strongest_ties(real, NO_REPLIES, members, 1))["co_comment"] == [
        (0, 1),
        (1, 0),
        (2, 0),
    ]
    found = pairs(strongest_ties(real, np.array([[2, 0, 1]]), members, 1))
    assert found == {"reply": [(0, 2), (2, 0)], "co_comment": [(1, 0)]}


def test_new_contacts_have_other_tastes_and_a_community_has_like_ones():
    added = unlike_ties(sample(), np.arange(USERS), 3, Streams(0))
    assert len(set(map(tuple, added.tolist()))) == 3 * USERS
    assert np.mean(added[:, 0] % 4 != added[:, 1] % 4) > 0.97  # a user's genre is its number mod 4
    members = community(world(include_viewers=["u7"]), 5)
    assert 7 in members and set(members % 4) == {3}


def test_the_pareto_shape_is_recovered_and_heavy_users_come_most():
    counts = np.round(9.5 * (1 + np.random.default_rng(0).pareto(1.8, 20_000))).astype(int)
    assert pareto_shape(counts) == pytest.approx(1.8, abs=0.05)
    real = sample_of(*(np.arange(count) for count in np.minimum(counts[:USERS], 200)))
    probabilities = pareto_activity(replace(world(viewer_activity=0.3), sample=real))
    assert probabilities.mean() == pytest.approx(0.3)
    assert (np.diff(probabilities[np.argsort(counts[:USERS])]) >= 0).all() and np.ptp(
        probabilities
    ) > 0.5


def test_drift_and_influence_move_shares_by_their_rates():
    # Item 1 is creator 0's Comedy, and item 9 creator 1's Gaming.
    real = sample_of([1], [1])
    tastes, catalog = MovingTastes(real), Catalog.of_real_items(real)
    watched = np.array([0, 0]), np.array([9, 9]), catalog
    tastes.drift(*watched, rate=0.1)
    tastes.follow(sparse.csr_array(([1, 1], ([0, 1], [1, 0])), (USERS, USERS)), *watched, rate=0.25)
    shares = tastes.of(np.array([0, 0, 1, 1]), np.array([1, 9, 1, 9]), catalog)
    assert shares.genre == pytest.approx([0.81, 0.19, 0.75, 0.25])
    assert shares.creator == pytest.approx(shares.genre)


def foreign_click_rate(**options):
    """In the last steps, of items outside a viewer's own genre."""
    small = world(steps=25, leave_from_step=99)
    steps = list(simulation(small, viewer=("calibrated", options)))
    genres = {u.item: small.sample.genres.index(u.content.genre) for s in steps for u in s.uploads}
    return np.mean(
        [
            action == Action.WATCH
            for shown in (step.impressions for step in steps[-10:])
            for viewer, item, action in zip(shown.viewers, shown.items, shown.actions, strict=True)
            if genres[item] != viewer % 4
        ]
    )


def test_friends_of_other_tastes_widen_what_is_watched():
    alone = foreign_click_rate(influence=0.1)
    assert foreign_click_rate(influence=0.1, new_contacts=5) > 1.3 * alone


def test_a_viewer_leaves_for_good_after_that_many_visits_with_no_watch():
    small = world(steps=20)
    steps = list(simulation(small, viewer=("calibrated", {"patience": 3})))
    left = {int(row["viewer_id"][1:]): row["step"] for row in rows(steps, "viewer_departures")}
    assert 10 < len(left) == USERS - steps[-1].viewers_remaining
    for viewer in range(USERS):
        visits = [(s.number, s.impressions.actions[s.impressions.viewers == viewer]) for s in steps]
        visits = [(number, Action.WATCH in actions) for number, actions in visits if len(actions)]
        marks = "".join("w" if watched else "-" for _, watched in visits)
        assert marks.find("---") == (len(marks) - 3 if viewer in left else -1)
        assert left.get(viewer, visits[-1][0]) == visits[-1][0]


def test_a_crowd_in_which_nothing_moves_is_the_calibrated_viewer():
    small = world(steps=12)
    plain, crowd = (simulation(small, viewer=("calibrated", o)) for o in ({}, {"contacts": 1}))
    assert outline(plain) == outline(crowd)
