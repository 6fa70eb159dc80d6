"""Planning: a plan for several steps, refined on each, and reconsidered on important news."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.agents.language import Blank, LanguageModel, NoAnswer
from pipeline.agents.memory.options import MemoryOptions
from pipeline.agents.memory.streams import MemoryStreams
from pipeline.agents.memory.turn import Turn, listed, own_words, shown
from pipeline.agents.prompts import memory as prompts
from pipeline.agents.prompts.wording import Wording
from pipeline.simulation.engine.journal import Journal


@dataclass
class _Plan:
    text: str = ""
    until: int = 0  # the last step that it is for
    today: str = ""
    news: str = ""  # the most important thing that has happened since it was last considered
    news_importance: int = 0


class Plans:
    def __init__(
        self,
        options: MemoryOptions,
        model: LanguageModel,
        streams: MemoryStreams,
        journal: Journal,
        wording: Wording,
    ) -> None:
        self._options, self._model, self._streams, self._journal = options, model, streams, journal
        self._wording = wording
        self._plans: dict[str, _Plan] = {}

    def lines(self, turn: Turn) -> list[str]:
        if not self._options.planning:
            return []
        return plan_lines(self._of(turn).text, self._of(turn).today, self._wording)

    def notice(self, turn: Turn, text: str, importance: int) -> None:
        plan, options = self._of(turn), self._options
        if options.replanning and importance >= max(
            options.replan_importance, plan.news_importance
        ):
            plan.news, plan.news_importance = text, importance

    def update(self, turns: Sequence[Turn]) -> None:
        """At the start of these agents' day."""
        words = self._wording.memory
        if not self._options.planning:
            return
        due = [turn for turn in turns if self._of(turn).until < turn.step]
        changing = self._changing([t for t in turns if t not in due and self._of(t).news])
        for kind, planners in (("plan", due), ("replan", changing)):
            for turn, text in self._write(kind, planners, words.COARSE):
                until = turn.step + self._options.plan_steps - 1
                self._plans[turn.agent_id] = _Plan(text, until)
        for turn in turns:
            plan = self._of(turn)
            plan.today, plan.news, plan.news_importance = "", "", 0
        planned = [turn for turn in turns if self._of(turn).text]
        for turn, text in self._write("refinement", planned, words.REFINED):
            self._of(turn).today = text

    def save(self) -> dict[str, Any]:
        return {agent_id: dict(vars(plan)) for agent_id, plan in self._plans.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self._plans = {agent_id: _Plan(**plan) for agent_id, plan in state.items()}

    def _changing(self, turns: Sequence[Turn]) -> list[Turn]:
        words = self._wording.memory
        options = (prompts.KEEP_PLAN, prompts.CHANGE_PLAN)
        choices = [
            turn.choice(
                "reconsider",
                [*self._situation(turn), words.RECONSIDER],
                options,
                words.RECONSIDER_LEAD,
            )
            for turn in turns
        ]
        return [
            turn
            for turn, answer in zip(turns, self._model.choose(choices), strict=True)
            if not isinstance(answer, NoAnswer) and turn.draw(answer)
        ]

    def _write(self, kind: str, turns: Sequence[Turn], blank: Blank) -> list[tuple[Turn, str]]:
        queries = [(t, self._of(t).news or self._of(t).text or t.profile) for t in turns]
        forms = [
            turn.form(kind, [listed(memories, self._wording), *self._situation(turn)], blank)
            for turn, memories in zip(turns, self._streams.recall(queries), strict=True)
        ]
        written = []
        for turn, answer in zip(turns, self._model.fill(forms), strict=True):
            if not isinstance(answer, NoAnswer):
                text, cause = own_words(answer[blank.name]), self._of(turn).news or None
                self._journal.note(
                    "plans", agent_id=turn.agent_id, kind=kind, text=text, cause=cause
                )
                written.append((turn, text))
        return written

    def _situation(self, turn: Turn) -> list[str]:
        words = self._wording.memory
        plan = self._of(turn)
        news = plan.news and words.NEWS.format(text=shown(plan.news))
        return [
            words.DAY.format(step=turn.step),
            *plan_lines(plan.text, "", self._wording),
            news,
        ]

    def _of(self, turn: Turn) -> _Plan:
        return self._plans.setdefault(turn.agent_id, _Plan())


def plan_lines(plan: str, today: str, wording: Wording) -> list[str]:
    lines = [
        plan and wording.memory.PLAN.format(plan=plan),
        today and wording.memory.TODAY.format(today=today),
    ]
    return [line for line in lines if line]
