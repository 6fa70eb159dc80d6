"""`creatorsim interview`."""

import io
import select
import sys
from pathlib import Path

from pipeline.cli.terminal import output, printable
from pipeline.llm.settings import NO_MODEL
from pipeline.people.interviews.interview import interview
from pipeline.people.interviews.script import VIEWING_HABITS, load_script
from pipeline.storage.project import Project

_PASTE_S = 0.05  # lines that follow each other this closely were pasted, not typed
_HELP = "Enter ends an answer, and an empty one passes over the question. Ctrl-D stops for now."


def hold_interview(project: Project, respondent_id: str, script: Path | None) -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # one stray byte must not cost an answer
    person = _Terminal(has_model=project.settings.llm.model != NO_MODEL)
    ending, path = interview(project, respondent_id, load_script(script or VIEWING_HABITS), person)
    messages = {
        "declined": "Without consent the interview does not go on. Nothing new was stored or sent.",
        "paused": f"Stopped. Every answer is saved in {path}, and the same command goes on.",
        "finished": f"Thank you, that is all.\n`creatorsim run` reads the transcript, {path}.",
    }
    output().print(printable(f"\n{messages[ending]}"), soft_wrap=True)


class _Terminal:
    def __init__(self, has_model: bool) -> None:
        self._console = output()
        lack = f' With model = "{NO_MODEL}" there are no follow-ups.'
        wait = " After an answer, the model may take a while."
        self._help: str | None = _HELP + (wait if has_model else lack)

    def consents(self, statement: str) -> bool:
        self._console.print(printable(statement))
        self._console.print("\nDo you agree? Type yes or no.", style="bold")
        while (reply := self._read()) is not None:
            word = reply.casefold().rstrip(".!")
            # A pipe gets one try: its later lines are answers, and one of them may be "yes".
            if word in ("y", "yes", "n", "no") or not sys.stdin.isatty():
                return word in ("y", "yes")
            self._console.print("Please type yes or no.")
        return False

    def afterthought(self) -> str:
        if text := _pending(0).strip():
            self._console.print("That is added to your last answer.", style="dim")
        return text

    def answer(self, label: str, question: str) -> str | None:
        if self._help:
            self._console.print(f"\n{self._help}")
            self._help = None
        self._console.print(printable(f"\n[{label}] {question}"), style="bold")
        line = self._read()
        return None if line is None else f"{line}\n{_pending(_PASTE_S)}".strip()

    def _read(self) -> str | None:
        self._console.print("> ", end="")
        line = sys.stdin.readline()
        if not sys.stdin.isatty():
            self._console.print()
        return line.strip() if line else None


def _pending(wait_s: float) -> str:
    """The lines that a terminal holds already. A pipe's are the answers to later questions."""
    text, can_tell = "", sys.stdin.isatty() and sys.platform != "win32"
    while can_tell and select.select([sys.stdin], [], [], wait_s)[0]:
        if not (line := sys.stdin.readline()):
            break
        text += line
    return text
