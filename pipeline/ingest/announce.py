"""Says in the run's output what was passed over. `ops.files` has all of it."""

import logging
from collections import defaultdict

from pipeline.ingest.readers.survey import IS_SURVEY
from pipeline.ingest.staging import Reading

_log = logging.getLogger(__name__)


def announce(readings: dict[str, Reading]) -> None:
    unused: dict[str, list[str]] = defaultdict(list)
    skipped: dict[str | None, list[str]] = defaultdict(list)
    for name, reading in readings.items():
        if reading.status == "read" and reading.unused_columns:
            unused[", ".join(reading.unused_columns)].append(name)
        if reading.status == "skipped" and reading.note != IS_SURVEY:
            skipped[reading.note].append(name)
    for note, names in skipped.items():
        _log.info("clean: skipped %s: it %s", _some(names), note)
    for columns, names in unused.items():
        _log.info("clean: columns of %s that are not used: %s", _some(names), columns)


def _some(names: list[str]) -> str:
    return names[0] + (f" (and {len(names) - 1:,} more like it)" if names[1:] else "")
