"""Viewers and creators as people: earlier history is the record, two later periods the waves."""

from collections.abc import Mapping, Sequence

from pipeline.agents.prompts.formats import GENRE_LENGTH, TITLE_LENGTH, plain, quoted
from pipeline.people.prediction.bands import bands
from pipeline.people.prediction.habits import HABITS, VIEWERS, Events, main_genre
from pipeline.people.prediction.people import Fact, Person, Population, Question

FEWEST_EVENTS = 6


def periods(events: Events) -> tuple[Events, Events, Events]:
    """The record, and the two waves: a quarter of the events each, and two at least."""
    size = max(2, len(events) // 4)
    return events[: -2 * size], events[-2 * size : -size], events[-size:]


def youtube_population(
    source: str,
    histories: Mapping[str, Events],
    genres: Sequence[str],
    subscribers: Mapping[str, int],
    signatures: Mapping[str, str] | None = None,
) -> Population:
    """`histories` are in order of time. Counts of subscribers are of today, so in no record."""
    split = {key: periods(own) for key, own in histories.items() if len(own) >= FEWEST_EVENTS}
    activity = bands([len(record) for record, _, _ in split.values()])
    sizes = bands([subscribers[key] for key in split if key in subscribers])
    people = []
    for key, (record, first, second) in split.items():
        subgroups = {"activity": activity[len(record)], "main_genre": main_genre((), record)}
        facts = _facts(source, record, len(first), subgroups)
        if key in subscribers:
            subgroups["channel_size"] = sizes[subscribers[key]]
        waves = (_answers(source, record, period) for period in (first, second))
        signature = signatures[key] if signatures else None
        people.append(Person(key, tuple(facts), next(waves), next(waves), subgroups, signature))
    people.sort(key=lambda person: person.seed_name)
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
