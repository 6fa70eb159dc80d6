"""Puts one source's people to the language model, or rehearses that for an estimate."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pipeline.agents.language import NoAnswer
from pipeline.llm.client import open_model
from pipeline.llm.dry import DryModel, Unsent
from pipeline.llm.embeddings import CachedEmbedder, open_embedder
from pipeline.people.audit import Audit, Auditor
from pipeline.people.plan import Inquiry
from pipeline.people.prediction.agents import Reply, Sheet
from pipeline.people.prediction.people import Prediction
from pipeline.progress import Progress
from pipeline.simulation.arrays import Floats
from pipeline.storage.project import Project

_BATCHES_REHEARSED = 6


@dataclass
class Asked:
    predictions: list[Prediction] = field(default_factory=list)
    notes: list[dict[str, Any]] = field(default_factory=list)  # rows of individuals.notes
    audit: Audit = field(default_factory=Audit)


@dataclass(frozen=True)
class _DryEmbedder:
    """Gives the cached vectors. If one is missing, no prompt that needs it was ever sent."""

    embedder: CachedEmbedder

    def embed(self, texts: Sequence[str]) -> Floats:
        known = self.embedder.cached(texts)
        if known.keys() >= set(texts):
            return np.array([known[text] for text in texts], float)
        return np.zeros((len(texts), 1))


def ask(project: Project, inquiry: Inquiry) -> Asked:
    """It stops at the first batch of people whose prompts leak, so that no more is paid for."""
    if not inquiry.design.people:
        return Asked()
    llm, store, batches = project.settings.llm, project.calls, inquiry.design.batches()
    dry = inquiry.agents(DryModel(llm, store), None, project.wording)
    total = sum(map(dry.count_requests, batches))
    progress = Progress(f"individuals, {inquiry.population.source}", total, "replies")
    agents = inquiry.agents(
        open_model(llm, store, invocation=project.invocation, progress=progress.advance),
        open_embedder(llm, store, invocation=project.invocation),
        project.wording,
    )
    auditor = Auditor(inquiry, llm, store, project.wording)
    asked = Asked(audit=auditor.audit)
    for batch in batches:
        predictions, texts = agents.answer(batch)
        asked.predictions += predictions
        asked.notes += [row for sheet, reply in texts.items() for row in _notes(sheet, reply)]
        auditor.read_log(batch)
        if auditor.audit.leaks:
            break
    progress.finish()
    return asked


def rehearse(project: Project, inquiry: Inquiry) -> list[Unsent]:
    """What is not cached, from batches spread evenly over the work. It sends nothing."""
    if not inquiry.design.people:
        return []
    model, batches = DryModel(project.settings.llm, project.calls), inquiry.design.batches()
    embedder = open_embedder(project.settings.llm, project.calls, invocation=project.invocation)
    agents = inquiry.agents(model, _DryEmbedder(embedder), project.wording)
    rehearsed = batches[:: -(-len(batches) // _BATCHES_REHEARSED)]
    for batch in rehearsed:
        agents.answer(batch)
    weight = sum(map(agents.count_requests, batches)) / sum(map(agents.count_requests, rehearsed))
    return [replace(entry, weight=weight) for entry in {e.key: e for e in model.unsent}.values()]


def _notes(sheet: Sheet, reply: Reply) -> list[dict[str, Any]]:
    if isinstance(reply, NoAnswer):
        return [sheet._asdict() | {"fallback_reason": reply.reason}]
    return [sheet._asdict() | {"author": author, "text": text} for author, text in reply.items()]
