"""The gate on agents that stand for individuals."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, equal, measure, some_rows, validate, within, zero
from pipeline.people.prediction.people import NEW, Question
from pipeline.storage.database import Connection

_A_FAULT = "The scores would be too high. This is a fault in creatorsim: report it."


def check_prompts(audit: dict[str, Any]) -> list[Check]:
    """`audit` is what came of reading back one source's prompts from the call log."""
    return validate(
        pd.DataFrame([audit]),
        Rule(
            f"no held-out answer reached a prompt ({audit['source']})",
            zero("leaks"),
            "{source}: {leaks} of {prompts} prompts hold a held-out answer, or a line that cannot "
            "be accounted for. The first is {first_leak}.",
            _A_FAULT,
        ),
        Rule(
            f"every answer's prompt was read back ({audit['source']})",
            zero("unaudited"),
            "{source}: {unaudited} answers have no prompt in the call log, so a leak cannot be "
            "ruled out.",
            "This is a fault in creatorsim: report it.",
        ),
    )


def check_questions(questions: Sequence[Question], *, asks: bool) -> list[Check]:
    """`asks` says whether a language model was asked anything."""
    new = dict.fromkeys(q.unit for q in questions if q.origin == NEW)
    bare = [q.name for q in questions if (q.experiment or q.scale) and q.wording == q.name]
    if not (names := bare if asks else list(new)):
        return []
    unworded = Rule(
        "arms and items have a wording",
        zero("count"),
        "Agents saw only the name of {count} arms or items, such as {first}.",
        "Give each a wording in the codebook.",
        "warning",
    )
    unasked = Rule(
        "new questions are put to a language model",
        zero("count"),
        "Nothing is predicted for {names}, which nobody in the panel has answered.",
        'Set [llm] model, and add a condition such as "direct" to [panel] conditions.',
        "warning",
    )
    row = {"count": len(names), "first": names[0], "names": ", ".join(names)}
    return validate(pd.DataFrame([row]), unworded if asks else unasked)


def check_fidelity(connection: Connection, max_fallback_share: float) -> list[Check]:
    rows = measure(connection, "individuals")
    scored = Rule(
        "someone is scored",
        some_rows(),
        "Nobody answered a question (with two waves, in both), so no agent is scored.",
        "panel.questions and panel.respondents show what was read.",
        "warning",
    )
    if rows.empty:
        return validate(rows, scored)
    return validate(
        rows,
        scored,
        Rule(
            "every prediction is scored",
            equal("due", "scored"),
            "{source}, {condition}: {scored} of {due} predictions are scored.",
            REBUILD,
        ),
        *(
            Rule(name, zero(column), f"{{source}}, {{condition}}: {problem}.", REBUILD)
            for name, column, problem in (
                ("nothing is predicted twice", "repeated", "{repeated} predictions are repeated"),
                ("answers are options", "off_the_list", "{off_the_list} answers are not allowed"),
                ("a missing answer has a reason", "unexplained", "{unexplained} have no reason"),
                ("scores are in range", "is_out_of_range", "a score is out of range"),
            )
        ),
        Rule(
            "few answers are fallbacks",
            within("fallback_share", high=max_fallback_share),
            "{source}, {condition}: {model} gave no valid reply for {fallbacks} of {predictions} "
            "answers ({reason}).",
            f"Set a stronger [llm] model, or raise [gates] max_fallback_share "
            f"({max_fallback_share}). Valid replies are cached.",
        ),
    )
