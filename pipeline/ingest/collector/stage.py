"""Before cleaning: fetch what is new on YouTube channels into raw/."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from pipeline.errors import InputError
from pipeline.ingest.collector import run
from pipeline.ingest.collector.settings import CollectSettings
from pipeline.privacy.forgotten import Forgotten
from pipeline.storage.project import Project

_log = logging.getLogger(__name__)


def collect(project: Project, channels: Sequence[str] = ()) -> run.CollectSummary:
    """`channels` stand in for those in the settings."""
    settings = project.settings.collect
    if channels:
        try:
            settings = CollectSettings(**settings.model_dump() | {"channels": list(channels)})
        except ValidationError as error:
            raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    folder = replace(project.folder, is_demo=False)  # what is collected is real
    key = os.environ.get("YOUTUBE_API_KEY", "")
    with folder.lock():
        state, forgotten = folder.work / "collector", Forgotten.read(folder)
        return run.collect(settings, key, folder.raw, state, _log.info, forgotten)
