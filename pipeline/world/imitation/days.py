"""The last days of a log, one at a time, as a run would meet them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pipeline.errors import InputError
from pipeline.settings.options import suggest
from pipeline.simulation.arrays import Flags, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.world.clicks.log_fit import LogFit, Rows, find, pair_keys
from pipeline.world.fitted.data import RealPlatform


@dataclass(frozen=True)
class Day:
    rows: Rows
    catalog: Catalog  # its steps count from 1, on the first of these days
    pool: Ints
    is_held_out: bool
    spent: Ints  # sorted keys of the viewers and items that the platform would not show again

    def is_spent(self, viewers: Ints, items: Ints) -> Flags:
        return find(self.spent, pair_keys(viewers, items))[1]


def days_of(data: RealPlatform, log: LogFit) -> Iterator[Day]:
    """The last fifth of them is held out, and at least one day of several."""
    rows, spent = log.recent, np.zeros(0, np.int64)
    days = np.unique(rows.days).tolist()
    born = data.item_days.copy()
    born[rows.items] = rows.days - rows.ages  # which differs only where videos have no dates
    for place, day in enumerate(days):
        own = rows.where(rows.days == day)
        catalog = replace(data.catalog, steps=born - days[0] + 1, step=day - days[0] + 1)
        pool = np.flatnonzero((born <= day) & (born >= day - log.oldest_age))
        yield Day(own, catalog, pool, place >= max(len(days) * 4 // 5, 1), spent)
        is_spent = (log.repeats == "none") | (own.clicked & (log.repeats == "skipped"))
        spent = np.union1d(spent, pair_keys(own.viewers, own.items)[is_spent])


def arm_number(log: LogFit | None, named: str | None) -> int:
    """Return the arm that `logged` is to imitate."""
    if log is None:
        raise InputError(
            'ranker = "logged" imitates an impression log, and there is none with enough clicks to '
            "fit. Add one to raw/, or name another ranker."
        )
    names = [str(name) for name in log.arm_names]
    if named is not None:
        if named.lower() not in names:
            hint = suggest(named, names) if any(names) else "it has no column of arms"
            raise InputError(f"ranker_options.arm: the log has no arm '{named}'; {hint}")
        return names.index(named.lower())
    ranked = np.flatnonzero(~log.is_random_arm | log.is_random_arm.all()).tolist()
    if len(ranked) > 1:
        raise InputError(
            f"The log has the arms {', '.join(repr(names[arm]) for arm in ranked[:20])}. Name the "
            'one that ranker = "logged" should imitate, as ranker_options.arm.'
        )
    return int(ranked[0])
