"""Progress lines for long work, in the terminal and in Dagster's log alike."""

import logging
from time import monotonic

_EVERY_SECONDS = 10

_log = logging.getLogger(__name__)


class Progress:
    def __init__(self, task: str, total: int, unit: str, done: int = 0) -> None:
        self._task, self._total, self._unit = task, total, unit
        self._done = done
        self._started = self._reported = monotonic()

    def advance(self, count: int = 1) -> None:
        self._done += count
        if monotonic() - self._reported >= _EVERY_SECONDS and self._done < self._total:
            self._reported = monotonic()
            _log.info("%s: %d of %d %s", self._task, self._done, self._total, self._unit)

    def finish(self) -> None:
        seconds = monotonic() - self._started
        _log.info("%s: %d %s in %.0f s", self._task, self._done, self._unit, seconds)
