import numpy as np
import pytest

from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.platform.paper import expected_watches, gives_up
from pipeline.simulation.platform.rules import PaperRules
from pipeline.simulation.viewers.protocol import Action
from tests.simulation.worlds import agents, column, run, world


def items(*watches):
    """One a step, from step 1."""
    return [OwnItem("v", "Music", "", step=s, watches=(w,)) for s, w in enumerate(watches, 1)]


def test_expected_watches_by_hand():
    # Slot 1 is watched at 0.2. Slot 2 is reached at 1 - 0.8 x 0.1, and watched at 0.18.
    setting = world(slate_size=2)
    per_step = 120 * 0.5 * (0.2 + 0.92 * 0.18)
    assert expected_watches(setting) == pytest.approx(per_step / setting.rates.sum())


def test_expected_watches_are_what_random_ranking_gives():
    setting = world(steps=300, leave_from_step=999)
    steps = run(setting, agents(setting))
    watches = np.sum(column(steps, "actions") == Action.WATCH)
    made = sum(len(step.decisions) for step in steps)
    assert watches / made == pytest.approx(expected_watches(setting), rel=0.06)


@pytest.mark.parametrize(
    ("own", "step", "bar", "leaves"),
    [
        (items(2, 2, 2, 2, 2), 10, 2.0, True),  # no more than the bar
        (items(2, 2, 2, 2, 3), 10, 2.0, False),
        (items(0, 0, 0, 0, 0), 10, 0.0, True),
        (items(0, 0, 0, 0, 0), 9, 2.0, False),  # only four are old enough
        (items(99, 0, 0, 0, 0, 0), 11, 2.0, True),  # the hit is sixth from last
        (items(0, 0, 0, 0, 0, 99), 10, 2.0, True),  # the hit is too young to count
        ([OwnItem("v", "Music", "")] * 5 + items(0), 10, 2.0, False),  # never in the pool
    ],
)
def test_a_creator_gives_up_on_its_last_five_items_that_had_time(own, step, bar, leaves):
    assert gives_up(own, step, PaperRules(), bar) is leaves
