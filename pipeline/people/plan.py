"""What the settings ask of each source of individuals."""

from dataclasses import dataclass

from pipeline.agents.language import Embedder, LanguageModel
from pipeline.agents.prompts.wording import Wording
from pipeline.errors import InputError
from pipeline.people.loading import load_population
from pipeline.people.prediction import habits, panel, youtube
from pipeline.people.prediction.agents import Agents
from pipeline.people.prediction.design import Design
from pipeline.people.prediction.people import Population
from pipeline.people.settings import SourceSettings
from pipeline.settings.model import Settings
from pipeline.settings.options import suggest
from pipeline.storage.database import Connection

_SOURCES = {
    "panel": panel.SOURCE,
    "individuals.viewers": habits.VIEWERS,
    "individuals.creators": habits.CREATORS,
}


@dataclass(frozen=True)
class Inquiry:
    population: Population
    settings: SourceSettings
    design: Design  # it has no people unless some condition asks a language model
    record_characters: int

    def agents(self, model: LanguageModel, embedder: Embedder | None, wording: Wording) -> Agents:
        conditions = [name for name in self.settings.llm_conditions if name != "combined"]
        return Agents(self.design, conditions, model, embedder, self.record_characters, wording)


def plan_inquiries(connection: Connection, settings: Settings) -> list[Inquiry]:
    inquiries, shared = [], settings.individuals
    for table, own in settings.sources_of_individuals().items():
        if not own.conditions:
            continue
        population = load_population(connection, _SOURCES[table])
        if not population.people and table == "panel":
            continue
        if not population.people:
            raise InputError(
                f"{table}: nobody in the sample has {youtube.FEWEST_EVENTS} videos, which a record "
                "and two later periods take. Add data, or remove that table."
            )
        design = Design(shared.seed, [], {}, {})
        if own.llm_conditions and population.questions:
            _require_known_questions(table, own, population)
            design = Design.of(
                population,
                people=own.people,
                questions=own.questions,
                folds=shared.folds,
                seed=shared.seed,
                half=own.half,
            )
        if "other_person" in own.conditions and len(design.people) == 1:
            raise InputError(f"{table}: other_person needs two people who can be scored, not one.")
        inquiries.append(Inquiry(population, own, design, shared.record_characters))
    return inquiries


def _require_known_questions(table: str, own: SourceSettings, population: Population) -> None:
    known = list(dict.fromkeys(name for q in population.questions for name in (q.name, q.unit)))
    for name in own.questions if isinstance(own.questions, list) else ():
        if name not in known:
            raise InputError(
                f"{table}.questions: '{name}' is not a question; {suggest(name, known)}"
            )
