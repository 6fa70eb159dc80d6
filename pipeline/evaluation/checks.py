"""The gate after evaluation."""

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, equal, measure, validate, within, zero
from pipeline.storage.database import Connection


def check_evaluation(connection: Connection) -> list[Check]:
    totals = validate(
        measure(connection, "eval_totals"),
        Rule(
            "each table covers the current runs",
            equal("found", "expected"),
            "{what}: found {found}, expected {expected}.",
            REBUILD,
        ),
    )
    values = validate(
        measure(connection, "eval_values"),
        Rule(
            "metrics are in range",
            zero("is_out_of_range"),
            "{metric} of {scenario} is {value}, outside {low:g} to {high:g}.",
            REBUILD,
        ),
        Rule(
            "metrics are defined",
            zero("is_undefined"),
            "{metric} of {scenario} is undefined, as its query gave no number.",
            "Mostly too little was made or shown: simulate more steps or creators, or lower "
            "leave_below.",
            "warning",
        ),
    )
    comparisons = validate(
        measure(connection, "eval_comparisons"),
        Rule(
            "no compared run failed",
            zero("has_failure"),
            "{scenario} cannot be judged against {baseline}, since {failure}",
            "",
            "warning",
        ),
        Rule(
            "comparisons have intervals",
            zero("lacks_interval"),
            "{scenario} and {baseline} share fewer than two finished seeds.",
            "An interval needs two; raise seeds.",
            "warning",
        ),
        Rule(
            "compared scenarios have one size",
            zero("differs_in_size"),
            "{scenario} and {baseline} differ in steps, warm-up, creators or viewers.",
            "Their totals do not compare; set compare_with if that is not meant.",
            "warning",
        ),
    )
    return totals + values + comparisons


def check_studies(connection: Connection) -> list[Check]:
    return validate(
        measure(connection, "study_values"),
        Rule(
            "studies' metrics are in range",
            zero("out_of_range"),
            "{metric} of {scenario} is out of range.",
            REBUILD,
        ),
        Rule(
            "every study measured something",
            within("measures", low=1),
            "The {study} study measured nothing in {scenario}.",
            "Simulate more viewers or steps.",
            "warning",
        ),
    )
