"""The language model, as a user's creator class is lent it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pipeline.agents.language import Blank, Choice, Form, LanguageModel, NoAnswer
from pipeline.simulation.creators.protocol import CreatorView

SYSTEM = "You are a creator on a video platform."


class ModelStopped(BaseException):
    """A spent budget or a lost server. No `except Exception` in a user's class may hide it."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class Llm:
    """Each call takes a prompt for each view. It answers None where no reply was valid."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    def __deepcopy__(self, _: object) -> "Llm":
        return self  # a class is given copies of its options

    def choose(
        self,
        views: Sequence[CreatorView],
        prompts: Sequence[str],
        options: Sequence[str],
        system: str = SYSTEM,
    ) -> list[str | None]:
        if isinstance(options, str) or len(set(map(str, options))) != len(options) or not options:
            raise ValueError("options must be a list of distinct texts")
        offered = tuple(map(str, options))
        choices = [Choice(**asked, options=offered) for asked in _asked(views, prompts, system)]
        return [
            None
            if isinstance(probabilities, NoAnswer)
            else offered[
                view.luck.choice(len(offered), p=np.divide(probabilities, sum(probabilities)))
            ]
            for view, probabilities in zip(views, _send(self._model.choose, choices), strict=True)
        ]

    def write(
        self,
        views: Sequence[CreatorView],
        prompts: Sequence[str],
        fields: Mapping[str, int],
        system: str = SYSTEM,
    ) -> list[dict[str, str] | None]:
        """`fields` has the most words for each text that is wanted, by its name."""
        if not (isinstance(fields, Mapping) and fields):
            raise ValueError('fields must give the most words for each name, as in {"title": 10}')
        blanks = tuple(Blank(str(name), int(words)) for name, words in fields.items())
        forms = [Form(**asked, blanks=blanks) for asked in _asked(views, prompts, system)]
        answers = _send(self._model.fill, forms)
        return [None if isinstance(answer, NoAnswer) else answer for answer in answers]


def _asked(
    views: Sequence[CreatorView], prompts: Sequence[str], system: str
) -> list[dict[str, Any]]:
    if isinstance(prompts, str) or len(prompts) != len(views):
        raise ValueError("give a list with one prompt for each view")
    return [
        {
            "purpose": "plug_in",
            "subject": view.creator_id,
            "step": view.step,
            "system": system,
            "prompt": str(prompt),
            "seed": int(view.luck.integers(2**31)),
        }
        for view, prompt in zip(views, prompts, strict=True)
    ]


def _send(ask: Callable[[Any], list[Any]], requests: Sequence[Choice | Form]) -> list[Any]:
    try:
        return ask(requests)
    except Exception as error:  # noqa: BLE001 (the guard raises it again)
        raise ModelStopped(error) from None
