"""The experiment that would settle an assumed response.

Its size is for an interval half as wide as the range, with an assumed spread among people.
"""

from dataclasses import dataclass

import numpy as np

from pipeline.world.responses.reference import KEPT


@dataclass(frozen=True)
class _Design:
    text: str
    boost: float
    days: int
    gain: float  # of the outcome's log, for each unit of response and of log reward
    variation: float  # the outcome's deviation over its mean, among people; assumed


_DESIGNS = {
    "reward_response": _Design(
        "double the views of half of {people} new creators for {days} days, and count uploads",
        *(2.0, 60, 1.0, 1.5),
    ),
    "exit_response": _Design(
        "double the views of half of {people} new creators for {days} days, and count who still "
        "uploads",
        *(2.0, 180, 0.5, 1.5),
    ),
    "entry_response": _Design(
        "double newcomers' views in half of your regions for {days} days, until {people} creators "
        "have arrived in all",
        *(2.0, 180, 1.0, 1.0),
    ),
    "viewer_response": _Design(
        "give half of {people} viewers a feed with a tenth fewer watches for {days} days, and "
        "count visits",
        *(0.9, 60, 0.7, 1.0),
    ),
    "churn_response": _Design(
        "give half of {people} viewers a feed with a tenth fewer watches for {days} days, and "
        "count who still visits",
        *(0.9, 180, 0.3, 0.6),
    ),
}


def settling_test(assumption: str, width: float) -> str:
    """Describe the test whose 95% interval is half of `width`. Only a response has one."""
    if not (design := _DESIGNS.get(assumption)):
        return ""
    remembered = 1 - KEPT ** np.arange(design.days)  # how much of the change is felt, by day
    dose = abs(np.log1p((design.boost - 1) * remembered).mean())
    people = 4 * (1.96 * design.variation / (design.gain * dose * width / 4)) ** 2
    about = f"about {float(f'{people:.1g}'):,.0f}"
    return f"To settle it, {design.text.format(people=about, days=design.days)}."
