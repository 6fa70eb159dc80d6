"""The panel's part of the gate after cleaning."""

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, measure, validate, zero
from pipeline.storage.database import Connection


def check_panel(connection: Connection) -> list[Check]:
    return validate(
        measure(connection, "panel"),
        Rule(
            "a respondent answers a question once in a wave",
            zero("repeated"),
            "panel.answers repeats {repeated} answers.",
            REBUILD,
        ),
        Rule(
            "the panel's questions are multiple choice",
            zero("open_columns"),
            "Left out of the panel, for too many different answers: {open_names}.",
            "List each under [panel] demographics or ignore, or give its options or its range "
            "(with kind = number) in a codebook.",
            "warning",
        ),
        Rule(
            "the codebook's rows name columns of the panel",
            zero("unmatched"),
            "Rows of the codebook that name no column of the panel: {unmatched}.",
            "clean.rejects gives their places.",
            "warning",
        ),
        Rule(
            "the panel has only two waves",
            zero("other_waves"),
            "Rows of the panel's further waves, which are not used: {other_waves}.",
            "[panel] waves chooses the two.",
            "warning",
        ),
        Rule(
            "everyone interviewed is in the panel",
            zero("only_interviewed"),
            "People with an interview but no answers in a panel: {only_interviewed}.",
            "They are in panel.respondents, and are scored once they have answers.",
            "warning",
        ),
    )
