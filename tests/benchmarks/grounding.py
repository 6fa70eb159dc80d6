"""Why an agent with a record predicts its person as it does, on the development half.

    python -m tests.benchmarks.grounding DIR [--people 6]

DIR has a panel and settings, and has been through `creatorsim run --until clean`. Its people are
put the condition `direct` as it is, with the options reversed, and with demographics alone. Replies
are cached, so it can be stopped. Intervals are 95%, from resampling people.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from pipeline.llm.client import open_model
from pipeline.people.plan import plan_inquiries
from pipeline.people.prediction.agents import Agents
from pipeline.people.prediction.constructs import mean_with_interval
from pipeline.storage.project import Project

FLOOR = 0.01  # as `combined` adds to the model's probabilities


def variants(inquiry, person, model):
    """One person's predictions under each way of asking, the whole record being read once."""
    design = inquiry.design
    backwards = {
        at: replace(q, options=q.options[::-1], values=q.values[::-1])
        for at, q in design.questions.items()
        if not q.is_number
    }
    brief = replace(person, record=tuple(fact for fact in person.record if fact.is_coarse))
    ways = {
        "as it is": (design, person),
        "reversed": (replace(design, questions=backwards), person),
        "demographics": (design, brief),
    }
    return {
        name: Agents(own, ["direct"], model, None, inquiry.record_characters).answer([who])[0]
        for name, (own, who) in ways.items()
    }


def on_a_choice(question, everyone, said):
    """Each measure for each person. `said` has their true answer and predictions by way."""
    counts = Counter(everyone)
    shares = np.array([counts[option] for option in question.options]) / len(everyone)
    truth = np.array([question.options.index(answer) for answer, _ in said])
    whole, backwards, brief = (
        np.array([ways[way].probabilities for _, ways in said])
        for way in ("as it is", "reversed", "demographics")
    )
    backwards, rows, picks = backwards[:, ::-1], np.arange(len(said)), whole.argmax(axis=1)
    logs = np.log(whole + FLOOR)
    departures = (logs - logs.mean(axis=0)) * len(said) / max(len(said) - 1, 1)

    def is_right(scores):
        return (scores.argmax(axis=-1) == truth).astype(float)

    return {
        "accuracy of majority": is_right(shares),
        "accuracy of the likeliest option": is_right(whole),
        "  less majority": is_right(whole) - is_right(shares),
        "order: picks that change when reversed": picks != backwards.argmax(axis=1),
        "order: probability gained by coming first, not last": (
            whole[:, 0] - backwards[:, 0] + backwards[:, -1] - whole[:, -1]
        )
        / 2,
        "order: gain from averaging both": is_right(whole + backwards) - is_right(whole),
        "label: two agents pick alike": ((picks[:, None] == picks).sum(axis=1) - 1)
        / (len(said) - 1 or np.nan),
        "label: two people answer alike": np.full(len(said), shares @ shares),
        "label: the pick is people's commonest": picks == shares.argmax(),
        "label: gain from people's shares in place of the model's": is_right(
            np.log(shares + 1e-4) + departures
        )
        - is_right(whole),
        "length: gain from demographics alone": is_right(brief) - is_right(whole),
        "distribution: probability of the pick": whole.max(axis=1),
        "distribution: gain from drawing": whole[rows, truth] - is_right(whole),
    }


def on_a_number(question, everyone, said):
    """In standard deviations of people's answers."""
    values = np.array(everyone, float)
    truth, whole, brief = (
        (np.array(each, float) - values.mean()) / values.std()
        for each in (
            [answer for answer, _ in said],
            *([ways[way].value for _, ways in said] for way in ("as it is", "demographics")),
        )
    )
    centred = (whole - whole.mean()) * len(said) / max(len(said) - 1, 1)
    return {
        "error of majority": abs(truth),
        "error of the model's mean": abs(whole - truth),
        "  less majority": abs(whole - truth) - abs(truth),
        "label: agents' mean is off people's by": np.full(len(said), abs(whole.mean())),
        "label: change in error without that offset": abs(centred - truth) - abs(whole - truth),
        "spread of agents over people's": np.full(len(said), whole.std(ddof=1)),
        "length: change in error from demographics alone": abs(brief - truth) - abs(whole - truth),
    }


def diagnose(inquiry, people, model):
    said = defaultdict(lambda: defaultdict(dict))
    for person in people:
        for way, rows in variants(inquiry, person, model).items():
            for row in rows:
                said[row.question][person.id][way] = row
    first = {person.id: person.first for person in inquiry.population.people}
    found = defaultdict(lambda: defaultdict(list))
    for question in (q for q in inquiry.design.questions.values() if q.name in said):
        name = question.name
        everyone = [answers[name] for answers in first.values() if name in answers]
        own = [(first[person][name], ways) for person, ways in said[name].items()]
        measure = on_a_number if question.is_number else on_a_choice
        for label, values in measure(question, everyone, own).items():
            for person, value in zip(said[name], values, strict=True):
                found[label][person].append(value)
    print(f"{sum(map(len, said.values()))} answers of {len(people)} people")
    for label, by_person in found.items():
        means = np.array([np.nanmean(values) for values in by_person.values()])
        print("{:60} {:+.3f} [{:+.3f}, {:+.3f}]".format(label, *mean_with_interval(means, 0)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--people", type=int, default=6)
    arguments = parser.parse_args()
    project = Project.open(arguments.data)
    settings = project.settings
    panel = settings.panel.model_copy(update={"half": "development", "people": arguments.people})
    with project.database() as connection:
        [inquiry] = plan_inquiries(connection, settings.model_copy(update={"panel": panel}))
    model = open_model(settings.llm, project.calls, invocation=project.invocation)
    diagnose(inquiry, inquiry.design.people, model)


if __name__ == "__main__":
    main()
