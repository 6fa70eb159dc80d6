"""Processes for work that may crash or hang, as a plug-in's may."""

import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any, TypeVar

from pipeline.errors import RunError
from pipeline.simulation.runs.draft import Draft
from pipeline.simulation.settings import ExecutionSettings

T = TypeVar("T")

WATCH_SECONDS, _WARN_SECONDS = 1, 120
DIED = "Its process died. It may have run out of memory, or a plug-in may have crashed it."

_log = logging.getLogger(__name__)
_spare: list[Any] = []


class Supervision:
    """Over work that notes each step, and each reply of a model, in a draft."""

    def __init__(
        self, label: str, plugins: Sequence[str], draft: Draft, settings: ExecutionSettings
    ) -> None:
        self._label, self._names, self._draft = label, ", ".join(plugins), draft
        self._most, self._has_warned = settings.max_step_seconds, False
        self.log, self._lines_told = draft.folder / "log.jsonl", 0
        self.log.write_bytes(b"")
        draft.note_progress()

    def pass_on_log(self) -> None:
        *lines, _ = self.log.read_bytes().split(b"\n")  # the last may be half written
        for level, message in map(json.loads, lines[self._lines_told :]):
            _log.log(level, "%s", message)
        self._lines_told = len(lines)

    def hang(self) -> str | None:
        """Why work with a plug-in is given up, if it is."""
        if not (names := self._names):
            return None
        still, most = time.time() - self._draft.last_progress(), self._most
        if still > most:
            advice = "See execution.max_step_seconds."
            return f"No step ended in {most:g} s, so {names} may hang. {advice}"
        if still > _WARN_SECONDS and not self._has_warned:
            self._has_warned = True
            _log.warning("%s: no step has ended in %d s. Does %s hang?", self._label, still, names)
        return None


def in_subprocess(work: Callable[[], T], supervision: Supervision) -> T:
    """The result of `work` in a process of its own. A crash or a hang there is a RunError."""
    import loky

    pool = new_pool()
    try:
        future = submit(pool, work, supervision)
        while not wait([future], WATCH_SECONDS).done:
            supervision.pass_on_log()
            if hung := supervision.hang():
                raise RunError(hung)
        supervision.pass_on_log()
        return future.result()
    except loky.BrokenProcessPool:
        raise RunError(DIED) from None
    finally:
        pool.shutdown(kill_workers=True)


def new_pool() -> Any:
    """Of one process, so that a crash is known to be that of one job."""
    import loky

    while _spare:
        with suppress(loky.BrokenProcessPool):  # a death while it waited is no job's fault
            (pool := _spare.pop()).submit(int).result()
            return pool
    return _empty_pool()


def start_spare_pools(count: int) -> None:
    """They import the libraries now, and have seen no plug-in when `new_pool` hands them out."""
    while len(_spare) < count:
        _spare.append(pool := _empty_pool())
        with _ctrl_c_held_back():
            pool.submit(_import_libraries)


def _import_libraries() -> None:
    for module in ("pipeline.simulation.runs.job", "sklearn.linear_model"):
        import_module(module)


def _empty_pool() -> Any:
    import loky

    return loky.ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),))


def submit(pool: Any, work: Callable[[], T], supervision: Supervision) -> Future[T]:
    with _ctrl_c_held_back():  # the first job starts the process
        future: Future[T] = pool.submit(_as_the_parent_would, work, supervision.log)
    return future


def _as_the_parent_would(work: Callable[[], T], log: Path) -> T:
    logger = logging.getLogger("pipeline")
    logger.setLevel(logging.DEBUG)
    logger.handlers, logger.propagate = [_ToFile(log)], False
    return work()


class _ToFile(logging.Handler):
    """Not to a queue, which a worker that is killed could leave locked."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file

    def emit(self, record: logging.LogRecord) -> None:
        with self._file.open("a", encoding="utf-8") as lines:
            print(json.dumps([record.levelno, self.format(record)]), file=lines)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A new process inherits this. Ctrl-C would otherwise print a traceback while it imports."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # first, as starting it lets the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends with it, however that ends."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
