"""The questions about a viewer's or a creator's later behaviour, and how a period answers them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

VIEWERS, CREATORS = "youtube_viewers", "youtube_creators"

_PACES = {1: "Under a day", 7: "One to seven days", 30: "One to four weeks", None: "Over a month"}
_SHORT_TITLE = 50  # characters


@dataclass(frozen=True)
class Event:
    """A viewer's comment on an item, or a creator's upload of one."""

    title: str
    genre: str
    creator: str
    day: float | None = None  # on any one clock
    item_day: float | None = None  # when the item was published


Events = Sequence[Event]


@dataclass(frozen=True)
class Habit:
    """A question about a period, and how the period answers it."""

    name: str
    wording: str
    in_record: str
    answer: Callable[[Events, Events], str | None]  # from what came before, and the period
    options: tuple[str, ...] = ("Yes", "No")  # none stands for the genres


def _main(values: Iterable[str]) -> str:
    """Of several equally common, the latest."""
    return Counter(reversed(list(values))).most_common(1)[0][0]


def _yes(is_so: bool) -> str:
    return "Yes" if is_so else "No"


def main_genre(_: Events, period: Events) -> str:
    return _main(event.genre for event in period)


def _one_genre(_: Events, period: Events) -> str:
    return _yes(len({event.genre for event in period}) == 1)


def _new_genre(before: Events, period: Events) -> str:
    return _yes(bool({event.genre for event in period} - {event.genre for event in before}))


def _pace(_: Events, period: Events) -> str | None:
    days = [event.day for event in period if event.day is not None]
    if len(days) < max(2, len(period)):
        return None
    gap = median(later - earlier for earlier, later in pairwise(days))
    return next(label for most, label in _PACES.items() if most is None or gap < most)


def _returns(before: Events, period: Events) -> str:
    return _yes(_main(event.creator for event in before) in {event.creator for event in period})


def _new_channels(before: Events, period: Events) -> str:
    known = {event.creator for event in before}
    return _yes(2 * sum(event.creator not in known for event in period) > len(period))


def _is_early(_: Events, period: Events) -> str | None:
    lags = [e.day - e.item_day for e in period if e.day is not None and e.item_day is not None]
    return _yes(median(lags) < 1) if lags else None


def _long_titles(_: Events, period: Events) -> str:
    return _yes(median(len(event.title) for event in period) > _SHORT_TITLE)


def _asks(_: Events, period: Events) -> str:
    return _yes(any(mark in event.title for event in period for mark in "?!"))


def _shared_habits(verb: str, events: str) -> list[Habit]:
    return [
        Habit(
            "main_genre",
            f"In the next period, which genre will they {verb} most?",
            "Main genre",
            main_genre,
            (),
        ),
        Habit(
            "one_genre",
            f"Will all the videos that they {verb} in the next period be of one genre?",
            "Kept to one genre",
            _one_genre,
        ),
        Habit(
            "new_genre",
            f"In the next period, will they {verb} a genre that is new to them?",
            "Took up a new genre",
            _new_genre,
        ),
        Habit(
            "pace",
            f"In the next period, how long will usually pass between their {events}?",
            f"Usual time between {events}",
            _pace,
            tuple(_PACES.values()),
        ),
    ]


HABITS = {
    VIEWERS: [
        *_shared_habits("comment on", "comments"),
        Habit(
            "returns",
            "In the next period, will they go back to their most commented channel?",
            "Went back to their most commented channel",
            _returns,
        ),
        Habit(
            "new_channels",
            "In the next period, will they comment mostly on channels that are new to them?",
            "Commented mostly on channels new to them",
            _new_channels,
        ),
        Habit(
            "early",
            "In the next period, will they usually comment within a day of a video's release?",
            "Usually commented within a day of a video's release",
            _is_early,
        ),
    ],
    CREATORS: [
        *_shared_habits("upload", "uploads"),
        Habit(
            "long_titles",
            f"In the next period, will their titles usually be over {_SHORT_TITLE} characters?",
            f"Titles were usually over {_SHORT_TITLE} characters",
            _long_titles,
        ),
        Habit(
            "marks",
            "In the next period, will a title of theirs hold a question or exclamation mark?",
            "A title held a question or exclamation mark",
            _asks,
        ),
    ],
}
