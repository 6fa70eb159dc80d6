"""The gate on the sim tables, which hold the runs that passed their own."""

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, equal, measure, some_rows, validate, zero
from pipeline.storage.database import Connection


def check_simulations(connection: Connection) -> list[Check]:
    damaged = "Its files are damaged: delete its folder under work/*/runs/ and run again."
    return validate(
        measure(connection, "sim_runs"),
        Rule("there are runs", some_rows(), "sim.runs is empty.", REBUILD),
        Rule(
            "finished runs have all their steps, and others none",
            equal("steps", "steps_expected"),
            "Run {run_id} has {steps} steps, not {steps_expected}.",
            damaged,
        ),
        Rule(
            "impressions are conserved",
            equal("impressions", "impressions_expected"),
            "Run {run_id} has {impressions} impressions, not {impressions_expected}.",
            damaged,
        ),
        Rule(
            "every current run finished",
            zero("is_hole"),
            "{scenario}, seed {seed}, is {status}: {reason}",
            "",
            "warning",
        ),
    )
