"""A data folder with its settings."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from pipeline.agents.prompt_files import read_texts, scenario_wording
from pipeline.agents.prompts.wording import OURS, Wording
from pipeline.ingest.interview_files import respondent_of
from pipeline.ingest.listing import RawFile, is_stray, list_raw
from pipeline.llm.local_install import (
    has_local_extra,
    left_out_note,
    missing_extra,
    models_in_use,
    without_llm,
)
from pipeline.llm.store import CallStore
from pipeline.privacy.secret import secure
from pipeline.settings.files import PRESETS, load_settings
from pipeline.settings.model import Settings
from pipeline.simulation.runs.store import RunStore
from pipeline.storage.database import Connection
from pipeline.storage.folder import DataFolder
from pipeline.storage.history import History
from pipeline.storage.repair import sound_database

_log = logging.getLogger(__name__)


def holds_no_data(files: Iterable[RawFile]) -> bool:
    """By their names. A transcript may be a .md file, which is a stray anywhere else."""
    return all(is_stray(file) and not respondent_of(file.path) for file in files)


@dataclass(frozen=True)
class Project:
    folder: DataFolder
    settings: Settings
    config_folder: Path  # where plug-ins lie
    invocation: str = field(default_factory=lambda: uuid4().hex)  # what model limits count under
    left_out: tuple[str, ...] = ()  # the built-in scenarios that this install cannot run
    wording: Wording = OURS  # with the edits in prompts/
    own_wordings: Mapping[str, Wording] = field(default_factory=dict)  # by scenario

    @classmethod
    def open(
        cls, data: Path, config: Path | None = None, changes: Mapping[str, Any] | None = None
    ) -> Self:
        """`changes` are laid over the settings file."""
        real = DataFolder(data.expanduser().resolve())
        real.require_known_format()  # first, as a later release's settings may not load
        left_out: list[str] = []
        if config is not None or real.config.exists():
            settings = load_settings(config or real.config, changes)
            is_demo = settings.source == "demo"
        else:
            # An emptied raw/ is no reason to publish the demo over real results.
            is_demo = holds_no_data(list_raw(real.raw)) and not real.publication_stamp.exists()
            settings = load_settings(PRESETS["demo" if is_demo else "first-run"], changes)
            if not has_local_extra():
                settings, left_out = without_llm(settings)
        beside = (config or real.config).resolve().parent
        wording = Wording(read_texts(beside / "prompts"))
        own = {
            name: scenario_wording(name, beside / scenario.prompts, wording)
            for name, scenario in settings.scenarios.items()
            if scenario.prompts
        }
        folder = DataFolder(real.root, is_demo)
        return cls(
            folder, settings, beside, left_out=tuple(left_out), wording=wording, own_wordings=own
        )

    def wording_of(self, scenario: str) -> Wording:
        return self.own_wordings.get(scenario, self.wording)

    def check_extra(self) -> None:
        """Before any work: say what the lack of the extra `local` leaves out, or refuse."""
        if self.left_out:
            _log.warning("%s", left_out_note(self.left_out))
        elif not has_local_extra():
            # A folder that was filled elsewhere may hold every reply that it needs.
            answered = {run["model"] for run in self.runs.finished()}
            for llm in models_in_use(self.settings):
                if llm.is_embedded and llm.model not in answered:
                    raise missing_extra(llm.model)

    @contextmanager
    def database(self) -> Iterator[Connection]:
        """The private build database."""
        with self.folder.lock():
            secure(self)
            with sound_database(self.folder.build_database) as connection:
                yield connection

    def raw_files(self) -> list[RawFile]:
        """What cleaning reads. The marker that ends a delivery is no part of it."""
        marker = self.settings.automation.marker
        return [file for file in list_raw(self.folder.raw) if file.path != marker]

    @property
    def staging(self) -> Path:
        return self.folder.work / "staging"

    @property
    def calls(self) -> CallStore:
        return CallStore(self.folder.work / "llm.sqlite")

    @property
    def runs(self) -> RunStore:
        return RunStore(self.folder.work / "runs")

    @property
    def adapters(self) -> Path:
        return self.folder.work / "adapters"

    @property
    def history(self) -> History:
        return History(self.folder.work / "history")
