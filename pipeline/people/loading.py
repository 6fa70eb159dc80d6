"""Reads the panel and the sample into the form in which individuals are studied."""

from collections import defaultdict

from pipeline.people.prediction import habits, panel, youtube
from pipeline.people.prediction.people import Population, Question
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, records

_EVENTS = {habits.VIEWERS: "sample/viewer_events", habits.CREATORS: "sample/creator_events"}
_AS_STORED = ("kind", "anchors", "experiment", "arm", "scale", "is_reversed", "origin")


def load_population(connection: Connection, source: str) -> Population:
    return _panel(connection) if source == panel.SOURCE else _youtube(connection, source)


def _panel(connection: Connection) -> Population:
    rows = records(connection, "from panel.questions order by position")
    waves: dict[int, dict[str, dict[str, str]]] = {1: defaultdict(dict), 2: defaultdict(dict)}
    answers = connection.execute("select respondent_id, wave, question, answer from panel.answers")
    for respondent, wave, question, answer in answers.fetchall():
        waves[wave][respondent][question] = answer
    interviews = defaultdict(list)
    for row in records(connection, "from panel.interviews order by respondent_id, position"):
        interviews[row["respondent_id"]].append(row["text"])
    return panel.panel_population(
        [
            Question(
                *(row["question"], row["wording"], tuple(row["options"]), row["question_group"]),
                values=tuple(row["option_values"]),
                **{name: row[name] for name in _AS_STORED},
            )
            for row in rows
        ],
        [row["question"] for row in rows if row["role"] == "demographic"],
        waves[1],
        waves[2],
        interviews,
    )


def _youtube(connection: Connection, source: str) -> Population:
    histories, signatures = defaultdict(list), {}
    for row in records(connection, read_sql(_EVENTS[source])):
        person_id = row.pop("person_id")
        signatures[person_id] = row.pop("signature")
        histories[person_id].append(habits.Event(**row))
    genres = records(connection, "select distinct genre from small_youtube.items order by genre")
    sized = records(connection, "from small_youtube.creators where subscriber_count is not null")
    subscribers = {row["creator_id"]: row["subscriber_count"] for row in sized}
    return youtube.youtube_population(
        source,
        histories,
        [row["genre"] for row in genres],
        subscribers if source == habits.CREATORS else {},
        signatures,
    )
