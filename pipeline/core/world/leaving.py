"""When a creator leaves for good."""

from collections.abc import Sequence

from pipeline.core.creators.protocol import OwnItem
from pipeline.core.world.cohort import World
from pipeline.core.world.rules import Rules


def expected_watches(world: World) -> float:
    """An item's watches under random ranking, from the settings and rates alone.

    It does not depend on the ranker, so every ranker is held to the same bar.
    """
    rules = world.rules
    reach, shown, watched = 1.0, 0.0, 0.0
    for slot in range(rules.slate_size):
        chance = rules.click_rate * rules.position_decay**slot
        shown += reach
        watched += reach * chance
        reach *= 1 - (1 - chance) * rules.leave_after_skip
    viewers = len(world.viewers)
    exposures = viewers * rules.viewer_activity * shown / float(world.rates.sum())
    return min(exposures, viewers) * watched / shown  # nobody is shown an item twice


def gives_up(items: Sequence[OwnItem], step: int, rules: Rules, bar: float) -> bool:
    """Whether the last few items that had time to find an audience averaged `bar` or less."""
    watches: list[int] = []
    for item in reversed(items):
        if item.step is None or len(watches) == rules.leave_items:
            break
        if step - item.step >= rules.leave_item_age:
            watches.append(sum(item.watches))
    return len(watches) == rules.leave_items and sum(watches) / len(watches) <= bar
