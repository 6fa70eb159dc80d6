"""The status quo of a scenario in the fitted world, and the pilot runs already made."""

from dataclasses import dataclass, replace

from pipeline.settings.model import Settings
from pipeline.settings.scenario import Scenario
from pipeline.world.fitted.response import Levels
from pipeline.world.fitted.status_quo import StatusQuo
from pipeline.world.settings import FittedRules as Rules

# A pilot takes these from the run that it is for, so that both have the same people and days.
_SHARED = ("steps", "warmup_steps", "creators", "viewers", "include_creators", "include_viewers")
_RESPONSES = ("reward_response", "viewer_response", "response_fade")
_MOST_BYTES = 200_000_000

_made: dict[str, list[Levels]] = {}


@dataclass(frozen=True)
class Pilot:
    status_quo: StatusQuo
    key: str  # a fingerprint of all that decides it, the seed aside

    def remembered(self, invocation: str, seeds: tuple[int, ...]) -> StatusQuo:
        """Scenarios with one baseline share its pilots, within one command."""
        if (
            sum(len(run) * sum(a.nbytes for a in run[0]) for run in _made.values() if run)
            > _MOST_BYTES
        ):
            _made.clear()
        levels = _made.setdefault(f"{invocation} {self.key} {seeds}", [])
        return replace(self.status_quo, levels=levels)


def status_quo_for(settings: Settings, name: str) -> Scenario | None:
    """None in the paper's world, and for a scenario that is today's platform itself."""
    scenario = settings.scenarios[name]
    if not scenario.is_fitted:
        return None
    own, today = scenario.simulation, settings.scenarios[settings.status_quo_of(name)]
    usual = {key: Rules.model_fields[key].default for key in _RESPONSES}
    shared = {key: getattr(own, key) for key in (*_SHARED, "seeds")}
    rules = today.simulation.model_copy(update=shared | usual)
    today = today.without_models().model_copy(update={"simulation": rules})
    is_same = today.components == scenario.components
    is_same &= rules.model_dump() == own.model_copy(update=usual).model_dump()
    if is_same and not (scenario.fork_from or scenario.study):
        return None
    return today.model_copy(update={"study": None, "study_options": {}})
