"""What the client needs from a server or from the embedded model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypedDict

from pipeline.agents.language import Choice, Form

Answer = tuple[float, ...] | dict[str, str]


class Message(TypedDict):
    role: str
    content: str


class InvalidReplyError(Exception):
    """The message says what is wrong, in words that the model is shown."""


@dataclass(frozen=True)
class Rejection:
    reply: str
    fault: str


@dataclass(frozen=True)
class Attempt:
    """A request, with the replies to it that were already turned down."""

    key: str
    request: Choice | Form
    rejections: tuple[Rejection, ...] = ()

    @property
    def seed(self) -> int:
        """A new sample for each repair, in the range that every server takes."""
        return (self.request.seed + len(self.rejections)) % 2**31


@dataclass(frozen=True, kw_only=True)
class Reply:
    prompt: str
    text: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost_usd: float | None = None
    latency_s: float | None = None
    fault: str | None = None  # what the backend already knows to be wrong with it
    is_all_reasoning: bool = False  # it met the token limit before any answer began


class Backend(Protocol):
    def prompt(self, attempt: Attempt) -> str:
        """All that the model is told, as text."""

    def ask(self, attempts: Sequence[Attempt], receive: Callable[[Attempt, Reply], None]) -> None:
        """Hand over each reply as it arrives, in any order and from any thread."""

    def read(self, request: Choice | Form, text: str) -> Answer:
        """The answer in a reply. Raises InvalidReplyError."""


def transcript(messages: Sequence[Message]) -> str:
    return "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages)
