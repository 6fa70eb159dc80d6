"""Why an agent with a record predicts its person as it does.

    python -m tests.benchmarks.grounding DIR

DIR has been through `creatorsim run --until clean`. Its people are put the condition `direct` as it
is, with the options reversed, and with demographics alone. Replies are cached, so it can be stopped.
"""

from dataclasses import replace

from pipeline.core.individuals.agents import Agents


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
