"""The terminal. Results go to standard output, and everything else to standard error."""

import logging
import os
import re
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WAKE_SECONDS = 0.1


def output() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000  # a pipe or a log has no edge to wrap at
    return console


def errors() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """Text from data could hold escape sequences, which a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def show_error(error: Exception) -> None:
    errors().print(printable(f"Error: {error}"), style="red")


def until_ctrl_c(work: Callable[[], object]) -> None:
    """Ctrl-C ends the process at once: all that it writes is made to survive a kill.

    Unwinding would wait for calls in flight, and Dagster, dbt and DuckDB each make an interrupt
    into an error of their own. They leave the signal alone in any thread but the main one.
    """
    before = signal.getsignal(signal.SIGINT)
    if before is not signal.SIG_IGN:  # as it is for a job in the background
        signal.signal(signal.SIGINT, _stop)
    try:
        with ThreadPoolExecutor(1) as thread:
            working = thread.submit(work)
            # Any thread may receive the signal, and this one hears of it only when it wakes.
            while not wait([working], _WAKE_SECONDS).done:
                pass
            working.result()
    finally:
        signal.signal(signal.SIGINT, before)


def _stop(*_: object) -> None:
    with suppress(OSError):  # the same Ctrl-C may have ended a pipe's reader
        os.write(2, b"Interrupted. The same command finishes what is left.\n")
    os._exit(1)


def show_log() -> None:
    logging.raiseExceptions = False  # on a full disk, dbt's log file would print tracebacks
    logger = logging.getLogger("pipeline")
    logger.setLevel(logging.INFO)
    logger.propagate = False
    logger.handlers = [_Lines(logging.INFO)]


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = printable(record.getMessage())
        if record.levelno >= logging.WARNING:
            errors().print(f"Warning: {message}", style="yellow")
        else:
            errors().print(message, style="dim")
