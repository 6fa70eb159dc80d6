"""The gate on the changes that were found for `from_test`."""

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, measure, validate, within, zero
from pipeline.storage.database import Connection


def check_tilts(connection: Connection) -> list[Check]:
    return validate(
        measure(connection, "tilts"),
        Rule(
            "each change is finite",
            zero("broken"),
            "The search gave {scenario} a weight that is not finite.",
            REBUILD,
        ),
        Rule(
            "most seeds give the test's results",
            within("met_share", low=0.5),
            "No change to the baseline gave all the results of {test}, on most seeds.",
            "eval.track_record shows which it missed.",
            "warning",
        ),
    )
