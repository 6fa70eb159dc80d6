"""How well agents predict single people: a panel's respondents, or YouTube's users and channels."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from threadpoolctl import threadpool_limits

from pipeline.core.individuals.baselines import fitted, majority
from pipeline.core.individuals.people import Prediction
from pipeline.individuals.asking import Asked, ask
from pipeline.individuals.plan import Inquiry, plan_inquiries
from pipeline.individuals.resampling import store_intervals
from pipeline.project.project import Project
from pipeline.quality.checks import Check, failures
from pipeline.settings.model import Settings
from pipeline.storage.dbt import run_dbt
from pipeline.storage.tables import store_rows

Row = dict[str, Any]

_TABLES = ("people", "subgroups", "questions", "answers", "notes", "predictions")

_log = logging.getLogger(__name__)


def settings_read(settings: Settings) -> object:
    asked = settings.asks_about_individuals and [
        settings.llm.answer_settings(),
        settings.llm.for_embeddings().model,
    ]
    return [settings.panel, settings.individuals, settings.gates, asked]


def build(project: Project) -> list[Check]:
    from pipeline.quality.individuals import check_fidelity, check_prompts

    settings = project.settings
    settings.require_model_for_individuals()
    with project.database() as connection:
        inquiries = plan_inquiries(connection, settings)
    rows: dict[str, list[Row]] = defaultdict(list)
    checks: list[Check] = []
    for inquiry in inquiries:
        source, asked = inquiry.population.source, ask(project, inquiry)
        _log.info("individuals, %s: scoring %s", source, ", ".join(inquiry.settings.conditions))
        if inquiry.design.people:
            checks += check_prompts(audit_row(inquiry, asked))
        if failures(checks):
            return checks
        for name, row in _rows(project, inquiry, asked):
            rows[name].append(row | {"source": source})
    with project.database() as connection:
        for name in _TABLES:
            store_rows(connection, f"individuals.{name}", rows[name])
    run_dbt(project.folder.build_database, "run", "--select", "tag:person_scores")
    with project.database() as connection:
        store_intervals(connection, settings.individuals)
    run_dbt(project.folder.build_database, "run", "--select", "tag:group_scores")
    with project.database() as connection:
        return checks + check_fidelity(connection, settings.gates.max_fallback_share)


def audit_row(inquiry: Inquiry, asked: Asked) -> Row:
    positions = {question.name: at for at, question in inquiry.design.questions.items()}
    unaudited = sum(
        (row.donor_id or row.person_id, positions[row.question]) not in asked.audit.answered
        for row in asked.predictions
        if row.answer is not None
    )
    found = {name: getattr(asked.audit, name) for name in ("prompts", "leaks", "first_leak")}
    return found | {"source": inquiry.population.source, "unaudited": unaudited}


def _rows(project: Project, inquiry: Inquiry, asked: Asked) -> Iterator[tuple[str, Row]]:
    population, design = inquiry.population, inquiry.design
    asked_ids = {person.id for person in design.people}
    for person in population.people:
        own = {"person_id": person.id}
        scored = [q.name for q in population.questions if person.is_scored_on(q)]
        sizes = {"record_lines": len(person.record), "answers": len(scored)}
        yield "people", own | sizes | {"is_asked": person.id in asked_ids}
        for attribute, subgroup in person.subgroups.items():
            yield "subgroups", own | {"attribute": attribute, "subgroup": subgroup}
        for name in scored:
            waves = {"first_answer": person.first[name], "second_answer": person.second[name]}
            yield "answers", own | waves | {"question": name}
    for position, question in enumerate(population.questions, start=1):
        fold = design.folds[question.group] if position in design.questions else None
        named = {"question": question.name, "question_group": question.group}
        yield "questions", vars(question) | named | {"position": position, "fold": fold}
    for note in asked.notes:
        yield "notes", note
    model = project.settings.llm.label
    for prediction in asked.predictions:
        yield "predictions", vars(prediction) | {"model": model}
    for prediction in _without_llm(inquiry):
        yield "predictions", vars(prediction)


def _without_llm(inquiry: Inquiry) -> Iterator[Prediction]:
    """`majority` is always among them, since every other condition is compared with it."""
    yield from majority(inquiry.population)
    if "fitted" in inquiry.settings.conditions:
        import sklearn.linear_model  # noqa: F401 (the limit holds only for what is loaded)

        with threadpool_limits(1):
            yield from fitted(inquiry.population, inquiry.design.seed)
