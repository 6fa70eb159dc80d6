"""Viewers and creators as people: earlier history is the record, two later periods the waves."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from pipeline.core.individuals.bands import bands
from pipeline.core.individuals.people import Fact, Person, Population, Question
from pipeline.core.prompts.formats import GENRE_LENGTH, TITLE_LENGTH, plain, quoted

VIEWERS, CREATORS = "youtube_viewers", "youtube_creators"
FEWEST_EVENTS = 6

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


def _main_genre(_: Events, period: Events) -> str:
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
            _main_genre,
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


def periods(events: Events) -> tuple[Events, Events, Events]:
    """The record, and the two waves: a quarter of the events each, and two at least."""
    size = max(2, len(events) // 4)
    return events[: -2 * size], events[-2 * size : -size], events[-size:]


def youtube_population(
    source: str,
    histories: Mapping[str, Events],
    genres: Sequence[str],
    subscribers: Mapping[str, int],
) -> Population:
    """`histories` are in order of time. Counts of subscribers are of today, so in no record."""
    split = {key: periods(own) for key, own in histories.items() if len(own) >= FEWEST_EVENTS}
    activity = bands([len(record) for record, _, _ in split.values()])
    sizes = bands([subscribers[key] for key in split if key in subscribers])
    people = []
    for key, (record, first, second) in sorted(split.items()):
        subgroups = {"activity": activity[len(record)], "main_genre": _main_genre((), record)}
        facts = _facts(source, record, len(first), subgroups)
        if key in subscribers:
            subgroups["channel_size"] = sizes[subscribers[key]]
        waves = (_answers(source, record, period) for period in (first, second))
        people.append(Person(key, tuple(facts), next(waves), next(waves), subgroups))
    questions = [
        Question(habit.name, habit.wording, habit.options or tuple(genres), habit.name)
        for habit in HABITS[source]
    ]
    return Population(source, questions, people)


def _answers(source: str, before: Events, period: Events) -> dict[str, str]:
    answers = {habit.name: habit.answer(before, period) for habit in HABITS[source]}
    return {name: answer for name, answer in answers.items() if answer is not None}


def _facts(source: str, record: Events, size: int, subgroups: Mapping[str, str]) -> list[Fact]:
    role = "viewer, who commented on" if source == VIEWERS else "creator, who uploaded"
    genre = subgroups["main_genre"]
    facts = [
        Fact(
            f"A YouTube {role} {len(record)} videos. The next period covers {size} more.",
            feature=f"activity={subgroups['activity']}",
            is_coarse=True,
        ),
        Fact(f"Main genre so far: {genre}", feature=f"genre={genre}", is_coarse=True),
    ]
    size = min(size, len(record) - 1)
    latest = _answers(source, record[:-size], record[-size:])
    facts += [
        Fact(f"In the last period: {habit.in_record}: {answer}", feature=f"{habit.name}={answer}")
        for habit in HABITS[source]
        if (answer := latest.get(habit.name))
    ]
    # Numbered, since a channel's name would tell the model what it did later.
    channels = list(dict.fromkeys(event.creator for event in record))
    for number, event in enumerate(record, start=1):
        where = f", channel {channels.index(event.creator) + 1}" if source == VIEWERS else ""
        title, kind = quoted(event.title, TITLE_LENGTH), plain(event.genre, GENRE_LENGTH)
        facts.append(Fact(f"Video {number}: {title} ({kind}{where})"))
    return facts
