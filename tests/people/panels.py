"""A small made-up panel in which each person's answers follow from one hidden side."""

import random

from pipeline.people.prediction.panel import panel_population
from pipeline.people.prediction.people import Question

COLOURS = ("red", "blue")
COLUMNS = [
    Question("region", "region", (), "region"),
    Question("hat", "Which hat do you wear?", COLOURS, "clothes"),
    Question("coat", "Which coat do you wear?", COLOURS, "clothes"),
    Question("door", "Which door do you have?", COLOURS, "door"),
    Question("car", "Which car do you drive?", COLOURS, "car"),
]
CODEBOOK = "question,wording,group\n" + "".join(
    f"{c.name},{c.wording},{c.group}\n" for c in COLUMNS
)


def waves(people=6, noise=0.15):
    """Each wave's answers, by respondent and column."""
    luck, both = random.Random(0), ({}, {})
    for number in range(people):
        side, region = luck.random() < 0.4, ("north", "south")[number % 2]
        for wave in both:
            answers = {c.name: COLOURS[side ^ (luck.random() < noise)] for c in COLUMNS[1:]}
            wave[f"r{number}"] = {"region": region} | answers
    return both


def population(first=None, second=None, interviews=None):
    first, second = (first, second) if first else waves()
    return panel_population(COLUMNS, ["region"], first, second, interviews or {})


def as_csv(people):
    rows = [
        [respondent, str(number), *answers.values()]
        for number, wave in enumerate(waves(people), start=1)
        for respondent, answers in wave.items()
    ]
    header = ["respondent_id", "wave", *(column.name for column in COLUMNS)]
    return "".join(",".join(row) + "\n" for row in [header, *rows])
