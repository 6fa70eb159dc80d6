"""What a subject's `stage.py` says about itself. Receipts, assets and publishing follow from it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.gates.check import Check
from pipeline.settings.model import Settings
from pipeline.storage.database import Connection
from pipeline.storage.project import Project

if TYPE_CHECKING:  # these are slow to import
    from pipeline.llm.dry import Unsent
    from pipeline.report.blocks import Section
    from pipeline.report.published import Published


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    # Writes its tables, and returns its gate's checks. Its tables are those whose YAML names it.
    build: Callable[[Project], list[Check]]
    gate_on: str  # the table that shows the gate in Dagster
    exit_code: int = 1  # of a failed gate; 2 where the fault lies in the user's data

    # The stages that it reads. One that is idle is passed over, for its own inputs.
    inputs: tuple[str, ...] = ()
    unread_inputs: Callable[[Settings], tuple[str, ...]] = lambda _: ()
    raw_folder: str | None = None  # a folder in raw/ that it reads itself, and cleaning does not
    # Its part of the clean stage: it writes tables from files that cleaning noted, and checks them.
    clean: Callable[[Project, Connection], list[Check]] = lambda *_: []

    # It is built again when its inputs, its raw folder, the code or one of these three changes.
    settings: Callable[[Settings], object] = lambda _: None
    files: Callable[[Project], object] = lambda _: None
    state: Callable[[Project], object] = lambda _: None  # known only once its inputs have passed

    # Whether it has no work, given the settings and the names of the clean tables that have rows.
    is_idle: Callable[[Settings, Collection[str]], bool] = lambda *_: False
    # When idle, an optional stage has empty tables, so that queries still run. Others have none.
    is_optional: bool = False

    asks_model: Callable[[Settings], bool] = lambda _: False  # an estimate and a check come first
    # For the estimate: the name of each of its tasks, with the requests that are not yet cached.
    rehearse: "Callable[[Project], Iterable[tuple[str, Sequence[Unsent]]]] | None" = None

    sections: "Callable[[Published], list[Section]]" = lambda _: []  # its part of the report
    # Prints its findings after a run, and returns the table that holds them, if there are any.
    print_summary: Callable[[Connection], str | None] = lambda _: None


def has_nothing_to_simulate(settings: Settings, filled: Collection[str]) -> bool:
    return not ("clean.videos" in filled and settings.scenarios)
