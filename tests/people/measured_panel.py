"""A made-up panel with a scale, a number, a game and two experiments, and an agent that reads it."""

import json
import random
import re

import duckdb

from pipeline.ingest.clean import build_clean
from pipeline.ingest.listing import list_raw
from pipeline.people.loading import load_population
from pipeline.people.panel.load import load_panel
from pipeline.privacy.forgotten import NOBODY
from pipeline.settings.model import Settings
from tests.ingest.folder import Folder
from tests.model_server import valid_reply

CODEBOOK = """question,wording,kind,range,options,scale,reversed,experiment,arm,game
hat,Which hat do you wear?,,,,,,,,
talks,I like to talk.,number,1 to 5,,outgoing,,,,
hides,I like to hide.,choice,,1=No|2=Hardly|3=Partly|4=Mostly|5=Yes,outgoing,yes,,,
parties,How many parties a year?,number,0 to 20,,,,,,
given,,,,,,,,,dictator
gain,A plan saves 200. Do you like it?,number,1 to 6,,,,frame,control,
loss,A plan loses 400. Do you like it?,number,1 to 6,,,,frame,treatment,
cheap,Would you walk to save on a pen?,choice,,No|Yes,,,walk,control,
dear,Would you walk to save on a car?,choice,,No|Yes,,,walk,treatment,
"""
NEW = """question,wording,range,experiment,arm,game
plain,Will you pay 5 a month?,1 to 6,<b>price</b>,control,
daily,Will you pay 17 cents a day?,1 to 6,<b>price</b>,treatment,
pot,,,,,public_goods
"""
HEADER = "respondent_id,wave,region,hat,talks,hides,parties,given,gain,loss,cheap,dear\n"


def as_csv(people=48, waves=1):
    luck, lines = random.Random(0), []
    for number in range(people):
        trait, frame, walk = luck.gauss(0, 1), number % 2, number // 2 % 2

        def near(mean, low, high):
            return min(max(round(luck.gauss(mean, (high - low) / 8)), low), high)

        for wave in range(1, waves + 1):
            liking, walks = (
                near(3 + frame + trait, 1, 6),
                ("No", "Yes")[luck.random() > 0.2 + walk / 2],
            )
            cells = [
                *(
                    f"r{number:03}",
                    wave,
                    "isles" if number < 4 else ("north", "south")[number % 8 < 4],
                ),
                *(("red", "blue")[trait > 0], near(3 + trait, 1, 5), near(3 - trait, 1, 5)),
                *(near(10 + 4 * trait, 0, 20), near(40, 0, 100)),
                *(("", liking) if frame else (liking, "")),
                *(("", walks) if walk else (walks, "")),
            ]
            lines.append(",".join(map(str, cells)) + "\n")
    return HEADER + "".join(lines)


def loaded(path, files, **panel):
    """A connection with the panel's tables."""
    folder, connection = Folder(path), duckdb.connect()
    for name, content in files.items():
        folder.write(name, content)
    settings, listed = Settings.model_validate({"panel": panel}), list_raw(folder.raw)
    build_clean(connection, folder.raw, listed, folder.staging, settings.clean, settings.columns)
    load_panel(connection, folder.raw, listed, settings, NOBODY)
    return connection


def population(path, people=48, waves=1):
    files = {"panel.csv": as_csv(people, waves), "codebook.csv": CODEBOOK, "new.csv": NEW}
    return load_population(loaded(path, files, demographics=["region"]), "panel")


def by_the_hat(body):
    """Outgoing in a blue hat. It overdoes the frame, always walks, and in the north likes cents."""
    reply, prompt = json.loads(valid_reply(body)), body["messages"][1]["content"]
    asked = re.search(r"[Qq]uestion: (.*)", prompt)
    blue, north = "wear? blue" in prompt, "region: north" in prompt
    answers = {
        "to talk": 2 + 2 * blue,
        "to hide": ("Mostly", "Hardly")[blue],
        "parties": 6 + 8 * blue,
        "saves 200": 1 + blue,
        "loses 400": 5 + blue,
        "you walk": "Yes",
        "5 a month": 2 + blue,
        "17 cents": 2 + blue + 2 * north,
    }
    for words, answer in answers.items():
        if asked and words in asked[1]:
            reply["choice" if "choice" in reply else "answer"] = answer  # numbers as JSON numbers
    return json.dumps(reply)
