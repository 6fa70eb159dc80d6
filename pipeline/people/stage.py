"""How well agents predict single people: a panel's respondents, or YouTube's users and channels."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any

from pipeline.gates.check import Check, failures
from pipeline.llm.dry import Unsent
from pipeline.orchestration.declaration import Stage
from pipeline.people.asking import Asked, ask, rehearse
from pipeline.people.experiments import experiment_rows
from pipeline.people.numbers import by_question, comparison_rows, construct_rows
from pipeline.people.plan import Inquiry, plan_inquiries
from pipeline.people.predicting import all_predictions
from pipeline.people.prediction.conditions import PEOPLE, WITHOUT_LLM
from pipeline.people.prediction.people import Prediction
from pipeline.people.resampling import store_intervals
from pipeline.report.blocks import Section
from pipeline.report.published import Published
from pipeline.settings.model import Settings
from pipeline.storage.database import Connection
from pipeline.storage.dbt import build_models, checks_of
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows

Row = dict[str, Any]

_TABLES = ("people", "subgroups", "questions", "answers", "notes", "predictions")
_SCORES = (
    *("construct_fidelity", "construct_comparison"),
    *("experiment_effects", "experiment_replication", "predicted_effects"),
)

_log = logging.getLogger(__name__)


def settings_read(settings: Settings) -> object:
    asked = settings.asks_about_individuals and [
        settings.llm.answer_settings(),
        settings.llm.for_embeddings().model,
    ]
    return [settings.panel, settings.individuals, settings.gates, asked]


def build(project: Project) -> list[Check]:
    from pipeline.people.checks import check_fidelity, check_prompts, check_questions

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
        predictions = all_predictions(inquiry, asked.predictions)
        checks += check_questions(inquiry.population.questions, asks=bool(inquiry.design.people))
        for name, row in chain(_rows(inquiry, asked, predictions), _scores(inquiry, predictions)):
            is_agents = row.get("condition") not in (*WITHOUT_LLM, PEOPLE)
            model = settings.llm.label if is_agents else None
            rows[name].append(row | {"source": source, "model": model})
    with project.database() as connection:
        for name in _TABLES:
            store_rows(connection, f"individuals.{name}", rows[name])
        for name in _SCORES:
            store_rows(connection, f"eval.{name}", rows[name])
    checks += checks_of(build_models(project.folder.build_database, ["tag:person_scores"]))
    if failures(checks):
        return checks
    with project.database() as connection:
        store_intervals(connection, settings.individuals)
    checks += checks_of(build_models(project.folder.build_database, ["tag:group_scores"]))
    if failures(checks):
        return checks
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


def _rows(
    inquiry: Inquiry, asked: Asked, predictions: Sequence[Prediction]
) -> Iterator[tuple[str, Row]]:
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
            waves = {"first_answer": person.first[name], "second_answer": person.second.get(name)}
            yield "answers", own | waves | {"question": name}
    for position, question in enumerate(population.questions, start=1):
        fold = design.folds[question.group] if position in design.questions else None
        named: Row = {"question": question.name, "question_group": question.group}
        if question.values:
            named |= {"low": question.low, "high": question.high}
        yield "questions", vars(question) | named | {"position": position, "fold": fold}
    for note in asked.notes:
        yield "notes", note
    for prediction in predictions:
        yield "predictions", vars(prediction)


def _scores(inquiry: Inquiry, predictions: Sequence[Prediction]) -> Iterator[tuple[str, Row]]:
    """Of numbers and experiments. Choices are scored by dbt."""
    population, seed, predicted = inquiry.population, inquiry.design.seed, by_question(predictions)
    for row in construct_rows(population, predicted, seed):
        yield "construct_fidelity", row
    for row in comparison_rows(population, predicted, seed):
        yield "construct_comparison", row
    yield from experiment_rows(population, predicted)


def _clean(project: Project, connection: Connection) -> list[Check]:
    from pipeline.people.panel.cleaning import clean_panel  # slow to import

    return clean_panel(project, connection)


def _is_idle(settings: Settings, filled: Collection[str]) -> bool:
    has_panel = "panel.questions" in filled and settings.panel.conditions
    return not (has_panel or settings.individuals.reads_youtube)


def _rehearse(project: Project) -> Iterator[tuple[str, Sequence[Unsent]]]:
    project.settings.require_model_for_individuals()
    with project.database() as connection:
        inquiries = plan_inquiries(connection, project.settings)
    for inquiry in inquiries:
        name = f"{inquiry.population.source}, {len(inquiry.design.people):,} people"
        yield name, rehearse(project, inquiry)


def _sections(published: Published) -> list[Section]:
    if not published.rows("individual_predictions"):
        return []
    from pipeline.people.sections.individuals import individuals

    return individuals(published, published.rows("individuals"))


def _print_summary(connection: Connection) -> str | None:
    from pipeline.people.terminal import print_summary

    return print_summary(connection)


STAGE = Stage(
    name="individuals",
    build=build,
    gate_on="eval.individual_fidelity",
    inputs=("clean", "sample"),
    unread_inputs=lambda settings: () if settings.individuals.reads_youtube else ("sample",),
    clean=_clean,
    settings=settings_read,
    is_idle=_is_idle,
    is_optional=True,
    asks_model=lambda settings: settings.asks_about_individuals,
    rehearse=_rehearse,
    sections=_sections,
    print_summary=_print_summary,
)
