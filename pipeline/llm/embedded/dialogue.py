"""Puts a request to a small model as a dialogue of plain questions, one blank at a time."""

import hashlib
import json
import re
from collections.abc import Sequence

import numpy as np

from pipeline.agents.language import Blank, Choice
from pipeline.agents.prompts import formats
from pipeline.llm.backend import Attempt, Message
from pipeline.llm.chat import CHOICE

PROBABILITIES = "probabilities"
_OPTION_LENGTH = 80
_GRACE = 1.25  # times a blank's length, so that most sentences reach their end
# Three letters before the mark, so that "vs." and "2.5" end nothing.
_SENTENCE_END = re.compile(r"""[^\W\d]{3}['")]?[.!?]['")]?(?=\s|$)""")


class Dialogue:
    """One request in progress."""

    def __init__(self, attempt: Attempt, *, both_orders: bool = True) -> None:
        self.request = request = attempt.request
        self.is_repair = bool(attempt.rejections)
        if isinstance(request, Choice):
            self.blanks = [Blank(CHOICE, options=request.options, lead=request.lead)]
        else:
            self.blanks = list(request.blanks)
        # Whether the options are reversed, for each reading. To draw from the mean of both orders
        # is to draw an order and then an option, so a choice can do with one.
        is_one = isinstance(request, Choice) and not both_orders
        self.reversals = (bool(request.seed % 2),) if is_one else (False, True)
        # With the prompt in the seed, requests that share a seed do not share their draws.
        digest = hashlib.sha256(request.prompt.encode(errors="replace")).digest()
        self.rng = np.random.default_rng([attempt.seed, int.from_bytes(digest[:8])])
        self.prompt_tokens = 0
        self.completion_tokens = 0
        self._said = [Message(role="system", content=request.system)]
        self._values: dict[str, object] = {}

    @property
    def blank(self) -> Blank | None:
        """The next one to fill."""
        filled = len(self._values)
        return self.blanks[filled] if filled < len(self.blanks) else None

    def messages(self, blank: Blank, *, reverse: bool = False) -> list[Message]:
        options = [formats.plain(option, _OPTION_LENGTH) for option in blank.options]
        listed = ", ".join(reversed(options) if reverse else options)
        if isinstance(self.request, Choice) and self.request.lead_asks:
            listed = ""
        parts = [
            "" if self._values else self.request.prompt,
            blank.question or ("" if options else formats.PLAIN_BLANK.format(name=blank.name)),
            listed and formats.PLAIN_OPTIONS.format(options=listed),
        ]
        return [*self._said, Message(role="user", content="\n".join(filter(None, parts)))]

    def answers(self, blank: Blank) -> list[str]:
        """What the model would say for each option."""
        return [f"{blank.lead} {formats.plain(o, _OPTION_LENGTH)}".strip() for o in blank.options]

    def pick(self, blank: Blank, probabilities: Sequence[float]) -> None:
        if isinstance(self.request, Choice):  # the caller draws, from its own stream
            self._values[PROBABILITIES] = [round(p, 6) for p in probabilities]
        else:
            index = int(np.argmax(probabilities))
            if not self.request.takes_likeliest:
                index = self.rng.choice(len(probabilities), p=probabilities)
            self._note(blank, self.answers(blank)[index], blank.options[index])

    def write(self, blank: Blank, text: str, *, is_cut: bool) -> None:
        self._note(blank, text.strip(), tidy(blank, text, is_cut=is_cut))

    def reply(self) -> str:
        return json.dumps(self._values, ensure_ascii=False)

    def script(self) -> list[Message]:
        """Every question, with a gap for each answer."""
        rehearsal = Dialogue(Attempt("", self.request))
        for blank in rehearsal.blanks:
            rehearsal._note(blank, f"{blank.lead}...", "")
        return rehearsal._said

    def _note(self, blank: Blank, said: str, value: str) -> None:
        self._said = [*self.messages(blank), Message(role="assistant", content=said)]
        self._values[blank.name] = value


def is_finished(blank: Blank, text: str) -> bool:
    return _end(blank, text) is not None or len(text.split()) > _most_words(blank)


def tidy(blank: Blank, written: str, *, is_cut: bool = False) -> str:
    """The value in what was written: a quotation, a line or a sentence, within its length."""
    text = written[: _end(blank, written)].strip()
    words = text.split()
    if _end(blank, written) is None and (is_cut or len(words) > _most_words(blank)):
        text = " ".join(words[:-1] or words)  # the last word may be half written
        # Better a clause short than broken off.
        breaks = [m.start() for m in re.finditer(r"[,;:]| (?:and|who|which|while|that) ", text)]
        text = text[: breaks[-1]] if breaks and breaks[-1] > len(text) / 2 else text
        text = text.rstrip(",;: ") + ("." if blank.lead[-1:].isalpha() else "")
    if text.strip(" .") == blank.lead:
        return ""  # the lead is ours, so alone it is no answer
    if blank.lead.endswith((":", '"')):  # a label or an opening mark, not the value's first words
        text = text.removeprefix(blank.lead).strip()
    return text + '"' * (text.count('"') % 2)


def _most_words(blank: Blank) -> int:
    return round(blank.max_words * _GRACE)


def _end(blank: Blank, text: str) -> int | None:
    start = max(len(blank.lead), len(text) - len(text.lstrip()))
    ends = [text.find("\n", start)]
    if blank.lead == '"':
        ends.append(text.find('"', start))
    elif sentence := _SENTENCE_END.search(text, start):
        ends.append(sentence.end())
    return min((end for end in ends if end >= 0), default=None)
