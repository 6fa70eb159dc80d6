import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog, minimize

from pipeline.simulation.rerankers.pmmf import project
from pipeline.simulation.rerankers.slates import slot_weights
from tests.simulation.rerankers.cases import HIDDEN, Case

CREATORS = np.repeat(np.arange(4), [4, 3, 3, 2])
OWNS = np.eye(4)[CREATORS].T  # creators by items


def skewed(viewers, creators=CREATORS):
    """Scores that favour the first creators."""
    noise = np.random.default_rng(0).random((viewers, len(creators)))
    return 0.5 * noise + 0.5 * (1 - creators / creators.max())


def best_value(gains, slate_size, floors=None, reward=0.0):
    """The linear program: most gain + reward x t, with each creator's slots at least t x floor.

    Without a reward, t is 1.
    """
    viewers, items = gains.shape
    one_slate_each = sparse.hstack(
        [sparse.kron(sparse.eye(viewers), np.ones(items)), np.zeros((viewers, 1))]
    )
    floors = np.zeros(4) if floors is None else floors
    solved = linprog(
        -np.append(gains, reward),
        A_ub=np.column_stack([-np.tile(OWNS, viewers), floors]),
        b_ub=np.zeros(4),
        A_eq=one_slate_each,
        b_eq=np.full(viewers, slate_size),
        bounds=[(0, 1)] * gains.size + [(0 if reward else 1, 1)],
    )
    return -solved.fun


def total(scores, slates):
    return np.take_along_axis(scores, np.array(slates), 1).sum()


def by_position(case, slates):
    weights = np.tile(slot_weights(len(slates[0])), len(slates))
    return np.bincount(case.catalog.creators[np.ravel(slates)], weights, minlength=4)


@pytest.mark.parametrize("name", ["fairrec", "fairco", "tfrom", "pmmf"])
def test_viewers_are_served_in_a_random_order(name):
    options = {"learning_rate": 1} if name == "pmmf" else {}
    firsts = []
    for step in range(100):
        case = Case(name, [0, 1], 1, strength=1, **options)
        case.step = step
        slates = case.slates([[1, 0.999]] * 2)
        assert sorted(slates) == [[0], [1]]
        firsts.append(slates[0] == [0])
    assert 35 < sum(firsts) < 65


def test_fairrec_protects_creators_and_fills_by_score():
    # One copy each. The first round spends creator 0's and creator 1's, and the second fills.
    case = Case("fairrec", [0, 0, 0, 1], 2, strength=0.5)
    assert sorted(case.slates([[1, 0.9, 0.8, 0]] * 2)) == [[0, 1], [0, 3]]


@pytest.mark.parametrize("strength", [0.4, 0.8])
def test_fairrec_keeps_its_guarantee_at_little_more_than_the_least_cost(strength):
    scores, case = skewed(60), Case("fairrec", CREATORS, 2, strength=strength)
    slates, copies = case.slates(scores), round(strength * 60 * 2 / 4)
    assert case.exposures(slates).min() == copies
    best = best_value(scores, 2, np.full(4, copies))
    assert 0.93 * best < total(scores, slates) <= best + 1e-6


def test_fairrec_is_envy_free_up_to_one_item():
    scores = skewed(8, np.arange(12))
    slates = Case("fairrec", range(12), 3, strength=1).slates(scores)
    for own, values in zip(slates, scores, strict=True):
        assert all(
            values[own].sum() >= values[other].sum() - values[other].max() for other in slates
        )


def test_fairrec_saves_up_fractions_of_a_copy():
    case = Case("fairrec", [0, 1], 1, strength=0.5)  # a quarter of a copy a step
    shown = [case.slates([[1, 0]])[0][0] for _ in range(9)]
    assert shown == [0, 0, 0, 0, 1, 0, 0, 0, 1]  # a step late: creator 0's copy is taken first


def test_fairco_gives_way_once_the_error_outweighs_the_score():
    # Merits are 1.5 and 0.5 of the mean, so a slot costs 0.0067 or 0.02 of a lead of 0.03.
    case = Case("fairco", [0, 1], 1, history=[(0, 0), (1, 0), (2, 0), (0, 1)], strength=1)
    shown = [case.slates([[1, 0.97]])[0][0] for _ in range(10)]
    assert shown == [0, 0, 0, 0, 0, 1, 0, 0, 0, 1]


def test_fairco_follows_the_papers_rule_across_steps():
    history = [(0, item) for item in (0, 0, 1, 2, 4, 5, 7, 10)]
    merits, exposures = np.array([4, 2, 1, 1]) / 2, np.zeros(4)
    case = Case("fairco", CREATORS, 3, history=history, strength=1)
    for scores in skewed(200):
        per_merit = exposures / merits
        adjusted = scores + 0.01 * (per_merit.max() - per_merit)[CREATORS]
        expected = np.argsort(-adjusted)[:3]
        assert case.slates([scores]) == [expected.tolist()]
        np.add.at(exposures, CREATORS[expected], 1 / np.log2([2, 3, 4]))


def test_fairco_brings_exposure_into_proportion_with_merit():
    case = Case(
        "fairco", CREATORS, 2, history=[(0, 0), (0, 4), (0, 7), (0, 8), (0, 10)], strength=1
    )
    case.slates(skewed(500))
    exposures = by_position(case, case.slates(skewed(500)))
    assert exposures / exposures.sum() == pytest.approx([0.2, 0.2, 0.4, 0.2], abs=0.01)


def test_tfrom_lets_the_worse_served_viewer_pick_first():
    # Each quota is 2 x 1.63 / 4 / 0.75 = 1.09: one slot. Who loses item 0 gets the next pick.
    case = Case("tfrom", range(4), 2, strength=0.75)
    assert sorted(case.slates([[1, 0.8, 0.6, 0.4]] * 2)) == [[0, 3], [1, 2]]


def test_tfrom_fills_a_slot_beyond_quota_from_the_creator_with_most_room_and_remembers():
    case = Case("tfrom", [0, 1, 1], 1, strength=1)  # quotas of 1/3 and 2/3 a step
    shown = [case.slates([[1, 0.5, 0]])[0][0] for _ in range(6)]
    assert shown == [1, 0, 1, 1, 0, 1]


@pytest.mark.parametrize("strength", [0.6, 1])
def test_tfrom_holds_creators_to_their_quota(strength):
    case = Case("tfrom", CREATORS, 2, strength=strength)
    exposures = by_position(case, case.slates(skewed(200)))
    excess = exposures - OWNS.mean(axis=1) * exposures.sum() / strength
    assert excess.max() == pytest.approx(0, abs=1)


@pytest.mark.parametrize("radius", [0, 0.05, 0.4, 9])
def test_pmmf_projects_as_a_solver_does(radius):
    luck = np.random.default_rng(1)
    boosts, budgets = luck.random(7), luck.dirichlet(np.full(7, 3))
    scaled = boosts * budgets
    nearest = minimize(
        lambda point: ((point - scaled) ** 2).sum(),
        np.zeros(7),
        bounds=[(0, None)] * 7,
        constraints={"type": "ineq", "fun": lambda point: radius - point.sum()},
        tol=1e-14,
    )
    project(boosts, budgets, float(radius))
    assert boosts * budgets == pytest.approx(nearest.x, abs=1e-6)


@pytest.mark.parametrize("strength", [0.1, 0.3, 0.6])
def test_pmmf_comes_near_the_linear_programs_optimum(strength):
    scores, case = skewed(300), Case("pmmf", CREATORS, 2, strength=strength)
    budgets = OWNS.mean(axis=1) * (1 + 1 / 4) * 600

    def value(slates):
        return total(scores, slates) / 600 + strength * min(case.exposures(slates) / budgets)

    for _ in range(4):
        slates = case.slates(scores)
    best = best_value(scores / 600, 2, budgets, reward=strength)
    plain = value(np.argsort(-scores)[:, :2])
    assert best + 1e-6 >= value(slates) >= best - 0.15 * (best - plain)


def test_pmmf_reaches_every_creator_when_viewers_share_an_update():
    creators = np.arange(200)
    scores, case = skewed(1000, creators), Case("pmmf", creators, 5, strength=1)
    for _ in range(8):
        slates = case.slates(scores)
    assert case.exposures(slates).min() >= 15  # of an even 25


def test_a_creator_that_few_can_be_shown_does_not_take_pmmfs_whole_allowance():
    creators = np.append(np.repeat([0, 1], 20), 2)
    scores = np.tile(np.array([1, 0.9, 0])[creators], (300, 1))
    scores[1:, -1] = HIDDEN
    case = Case("pmmf", creators, 1, strength=0.25)
    for _ in range(5):
        slates = case.slates(scores)
    assert case.exposures(slates)[:2] == pytest.approx([150, 150], abs=15)


def test_cpfair_asks_active_viewers_to_give_up_more():
    # The tail gains 0.2, against a lead of 0.2 x 0.9 for the active viewer and 0.2 x 1.1 for others.
    case = Case(
        "cpfair",
        [0, 1],
        1,
        history=[(1, 0)],
        viewers=2,
        strength=0.2,
        active_share=0.5,
        head_share=0.5,
    )
    assert case.slates([[1, 0.8]] * 2) == [[0], [1]]


def test_cpfairs_head_follows_the_slots_given():
    case = Case("cpfair", [0, 1], 1, history=[(1, 0)], strength=0.5, head_share=0.5)
    assert [case.slates([[1, 0.9]])[0][0] for _ in range(5)] == [1, 1, 0, 1, 0]


def test_cpfair_solves_its_linear_program():
    history = [(viewer, 0) for viewer in range(3)]
    case = Case(
        "cpfair",
        CREATORS,
        3,
        history=history,
        viewers=30,
        strength=0.4,
        active_share=0.1,
        head_share=0.25,
    )
    scores = skewed(30)
    viewer_gap = np.where(np.arange(30) < 3, 1, -1)[:, None] * scores
    creator_gap = np.where(CREATORS == 0, 1, -1)
    gains = scores - 0.2 * viewer_gap - 0.2 * creator_gap
    assert total(gains, case.slates(scores)) == pytest.approx(best_value(gains, 3))
