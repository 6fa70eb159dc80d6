"""The gates on the fitted world: its parameters, and how real its runs were."""

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, measure, some_rows, unique, validate, zero
from pipeline.storage.database import Connection


def check_world(connection: Connection) -> list[Check]:
    return validate(
        measure(connection, "world"),
        Rule("the world has parameters", some_rows(), "models.world is empty.", REBUILD),
        Rule("each is listed once", unique("parameter"), "{parameter} is repeated.", REBUILD),
        Rule(
            "each is finite and within its range",
            zero("is_broken"),
            "The fit gave {parameter} = {value}.",
            'Add more data, or use world = "paper".',
        ),
        Rule(
            "the data can tell uploads, appeal and interest",
            zero("is_default"),
            "The data has no dates or is too short to fit {what}, so defaults stand in.",
            "models.world marks each as assumed.",
            "warning",
        ),
    )


def check_realism(connection: Connection) -> list[Check]:
    """Of the first fitted scenario, under which the world was tuned."""
    if not len(facts := measure(connection, "realism")):
        return []
    return validate(
        facts,
        Rule(
            "targets are met within 10%",
            zero("misses_target"),
            "The target {fact} = {real:g} was not reached: {scenario} has {simulated:.3g}.",
            "The data or the ranker may not allow it, or the runs are too small to show it.",
            "warning",
        ),
        Rule(
            "the world is within 20% of the data",
            zero("misses_data"),
            "{fact} is {simulated:.3g} in {scenario} and {real:.3g} in the data.",
            "See eval.realism.",
            "warning",
        ),
    )
