"""No change to a component or to a default lets old runs pass for new ones."""

from dataclasses import replace

import pytest
from pydantic import create_model

from pipeline.agents.recagent.studies.registry import STUDIES
from pipeline.settings.scenario import Scenario
from pipeline.simulation.rankers.registry import RANKERS
from pipeline.simulation.runs.plan import PlannedRun
from tests.simulation import pins
from tests.simulation.worlds import world

PINNED, PIN_IT = pins.read(), "run `python -m tests.simulation.pins`"


@pytest.mark.parametrize("owner", pins.BUILT_IN)
def test_a_components_result_changes_only_with_its_version(owner):
    pin = PINNED.get(owner, {})
    assert pin.get("version") == pins.BUILT_IN[owner].version, f"{owner} has no pin: {PIN_IT}"
    assert pins.result(owner) == pytest.approx(pin["result"], abs=5e-4), (
        f"{owner} gives another result, and its old runs would be reused. Raise its `version` "
        f"where it is declared, and {PIN_IT}"
    )


def test_the_fitted_worlds_result_changes_only_with_its_version():
    assert pins.fitted_world() == PINNED["world.fitted"], (
        f"Old runs would be reused. Raise FITTED_WORLD_VERSION, and {PIN_IT}"
    )


def run_id(**keys):
    scenario = Scenario.model_validate({"creator": "history"} | keys)
    return PlannedRun("a", scenario, 0, "data", world(), {}, {}, None, {}).run_id


@pytest.mark.parametrize(
    ("registry", "role", "name"), [(RANKERS, "ranker", "pop"), (STUDIES, "study", "cocoon")]
)
def test_a_new_version_changes_only_the_ids_of_the_runs_that_use_it(
    registry, role, name, monkeypatch
):
    before = run_id(**{role: name}), run_id()
    monkeypatch.setitem(registry, name, replace(registry[name], version=99))
    assert (run_id(**{role: name}) == before[0], run_id() == before[1]) == (False, True)


def test_a_changed_default_changes_the_ids_of_the_runs_that_take_it(monkeypatch):
    def give_mf_an_option(default):
        options = create_model("Options", __base__=mf.options, novelty=(float, default))
        monkeypatch.setitem(RANKERS, "mf", replace(mf, options=options))

    mf = RANKERS["mf"]
    give_mf_an_option(0.0)
    before = run_id()
    give_mf_an_option(1.0)
    assert run_id(ranker_options={"novelty": 0.0}) == before != run_id()
