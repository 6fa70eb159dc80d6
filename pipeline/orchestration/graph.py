"""Every stage, declared once.

Receipts, Dagster's assets and checks, `run --until` and publishing all follow from this. A stage's
tables are those whose YAML names it; see `pipeline.storage.tables`.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields

from pipeline.agents.training import stage as models
from pipeline.evaluation import stage as evaluate
from pipeline.gates.check import Check
from pipeline.ingest import stage as clean
from pipeline.people import stage as individuals
from pipeline.profiles import stage as profiles
from pipeline.sample import stage as sample
from pipeline.settings.model import Settings
from pipeline.simulation.runs import stage as simulate
from pipeline.simulation.runs.plan import plugin_fingerprints
from pipeline.storage.project import Project
from pipeline.world import stage as world
from pipeline.world.forecast import stage as supply
from pipeline.world.log import stage as impressions


@dataclass(frozen=True)
class CleanContents:
    """What the clean tables turned out to hold."""

    videos: bool
    comments: bool
    impressions: bool
    panel: bool


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    # The stages that it reads. One that is idle is passed over, for its own inputs.
    inputs: tuple[str, ...] = ()
    unread_inputs: Callable[[Settings], tuple[str, ...]] = lambda _: ()
    # It is built again when its inputs, the code or one of these three changes.
    settings: Callable[[Settings], object]
    files: Callable[[Project], object] = lambda _: None
    state: Callable[[Project], object] = lambda _: None  # known only once its inputs have passed
    is_idle: Callable[[Settings, CleanContents], bool] = lambda *_: False
    # When idle, an optional stage has empty tables, so that queries still run. Others have none.
    is_optional: bool = False
    asks_model: Callable[[Settings], bool] = lambda _: False  # an estimate and a check come first
    build: Callable[[Project], list[Check]]  # writes its tables, and returns its gate's checks
    gate_on: str  # the table that shows the gate in Dagster
    exit_code: int = 1  # of a failed gate; 2 where the fault lies in the user's data

    def settings_read(self, settings: Settings) -> object:
        """With whether they make it idle, which the mere presence of a table may decide."""
        everything = CleanContents(*(True for _ in fields(CleanContents)))
        return [self.settings(settings), self.is_idle(settings, everything)]


def _has_nothing_to_simulate(settings: Settings, contents: CleanContents) -> bool:
    return not (contents.videos and settings.scenarios)


_DECLARED = [  # each after its inputs
    Stage(
        name="clean",
        settings=clean.settings_read,
        files=clean.files_read,
        build=clean.build,
        gate_on="clean.comments",
        exit_code=2,
    ),
    Stage(
        name="supply",
        inputs=("clean",),
        settings=lambda settings: [settings.supply, settings.backtest],
        is_idle=lambda settings, _: not settings.asks_for_supply,
        is_optional=True,
        build=supply.build,
        gate_on="eval.creator_forecast",
    ),
    Stage(
        name="sample",
        inputs=("clean",),
        settings=lambda settings: [settings.sample, settings.backtest],
        is_idle=lambda settings, contents: not (contents.videos and settings.needs_comments),
        build=sample.build,
        gate_on="small_youtube.interactions",
        exit_code=2,
    ),
    Stage(
        name="individuals",
        inputs=("clean", "sample"),
        unread_inputs=lambda settings: () if settings.individuals.reads_youtube else ("sample",),
        settings=individuals.settings_read,
        is_idle=lambda settings, contents: (
            not (
                settings.individuals.reads_youtube or (contents.panel and settings.panel.conditions)
            )
        ),
        is_optional=True,
        asks_model=lambda settings: settings.asks_about_individuals,
        build=individuals.build,
        gate_on="eval.individual_fidelity",
    ),
    Stage(
        name="impressions",
        inputs=("sample",),
        settings=lambda settings: settings.impressions,
        is_idle=lambda _, contents: not (contents.videos and contents.impressions),
        is_optional=True,
        build=impressions.build,
        gate_on="models.position_effect",
    ),
    Stage(
        name="world",
        inputs=("sample", "impressions"),
        settings=world.settings_read,
        files=world.files_read,
        state=world.revision,
        is_idle=lambda settings, contents: not (contents.videos and settings.fitted_scenarios),
        is_optional=True,
        build=world.build,
        gate_on="models.world",
    ),
    Stage(
        name="profiles",
        inputs=("sample", "world"),
        settings=profiles.settings_read,
        is_idle=_has_nothing_to_simulate,
        asks_model=lambda _: True,
        build=profiles.build,
        gate_on="profiles.creators",
    ),
    Stage(
        name="models",
        inputs=("profiles",),
        settings=models.settings_read,
        files=models.files_read,
        state=models.revisions,
        is_idle=_has_nothing_to_simulate,
        asks_model=lambda _: True,
        build=models.build,
        gate_on="models.distilled",
    ),
    Stage(
        name="simulate",
        inputs=("models",),
        settings=simulate.settings_read,
        files=plugin_fingerprints,
        state=simulate.run_rows,
        is_idle=_has_nothing_to_simulate,
        asks_model=lambda _: True,
        build=simulate.build,
        gate_on="sim.runs",
    ),
    Stage(
        name="evaluate",
        inputs=("simulate",),
        settings=evaluate.settings_read,
        files=evaluate.files_read,
        is_idle=_has_nothing_to_simulate,
        build=evaluate.build,
        gate_on="eval.long_term",
    ),
]

STAGES = {stage.name: stage for stage in _DECLARED}
FIRST, LAST = _DECLARED[0].name, _DECLARED[-1].name


def inputs_of(name: str, settings: Settings) -> list[str]:
    unread = STAGES[name].unread_inputs(settings)
    return [source for source in STAGES[name].inputs if source not in unread]


def upstream_of(name: str, settings: Settings) -> list[str]:
    """All that a stage rests on, in order."""
    direct = inputs_of(name, settings)
    found = {*direct, *(earlier for one in direct for earlier in upstream_of(one, settings))}
    return [stage for stage in STAGES if stage in found]


def stages_until(last: str, settings: Settings) -> list[str]:
    """What `run --until` works through. Up to the last stage, that is every branch too."""
    return list(STAGES) if last == LAST else [*upstream_of(last, settings), last]


def stopping_points(settings: Settings) -> list[str]:
    """Runs are never published without their evaluation."""
    return [name for name in STAGES if "simulate" not in stages_until(name, settings)]
