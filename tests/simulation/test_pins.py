"""No change to a component or to a default lets old runs pass for new ones."""

from dataclasses import replace

import pytest
from pydantic import create_model

from pipeline.agents.recagent.studies.registry import STUDIES
from pipeline.settings import identity
from pipeline.settings.scenario import Scenario
from pipeline.simulation.rankers.registry import RANKERS
from pipeline.simulation.runs.plan import PlannedRun
from pipeline.storage.fingerprints import fingerprint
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


@pytest.mark.parametrize("owner", pins.OPTIONS)
def test_the_value_that_stays_out_of_ids_never_changes(owner):
    now, then = pins.defaults(owner), PINNED.get(owner, {}).get("defaults", {})
    changed = {key: then[key] for key in now if key in then and now[key] != then[key]}
    assert not changed, f"Old runs would be reused. Add {owner}: {changed} to FIRST_DEFAULTS"
    assert now.keys() <= then.keys(), f"{owner} has a new key: {PIN_IT}"


def run_id(**keys):
    scenario = Scenario.model_validate({"creator": "history"} | keys)
    return PlannedRun("a", scenario, 0, "data", world(), {}, {}, None, {}).run_id


def test_released_settings_keep_their_identity():
    scenarios = [{"creator_options": {"memory": True}}, {"viewer_options": {"drift": 0.1}}]
    for owner in [*identity._ALWAYS_IN][1:]:
        role, name = owner.split(".")
        scenarios.append({"viewer": "recagent"} if role == "study" else {})
        scenarios[-1][role] = name
    identities = [Scenario.model_validate(keys).identity() for keys in scenarios]
    assert (len(identities), fingerprint(identities)) == (25, "6c7984ba9514feb1")
    assert run_id(ranker="pop") == "628212a07463d1ef"


@pytest.mark.parametrize(
    ("registry", "role", "name"), [(RANKERS, "ranker", "pop"), (STUDIES, "study", "cocoon")]
)
def test_a_new_version_changes_only_the_ids_of_the_runs_that_use_it(
    registry, role, name, monkeypatch
):
    before = run_id(**{role: name}), run_id()
    monkeypatch.setitem(registry, name, replace(registry[name], version=99))
    assert (run_id(**{role: name}) == before[0], run_id() == before[1]) == (False, True)


def test_a_new_option_enters_the_id_only_away_from_its_first_default(monkeypatch):
    def give_mf_an_option(default):
        options = create_model("Options", __base__=mf.options, novelty=(float, default))
        monkeypatch.setitem(RANKERS, "mf", replace(mf, options=options))

    mf, before = RANKERS["mf"], run_id()
    give_mf_an_option(0.0)
    raised = run_id(ranker_options={"novelty": 1.0})
    assert run_id() == run_id(ranker_options={"novelty": 0.0}) == before != raised

    give_mf_an_option(1.0)
    monkeypatch.setitem(identity.FIRST_DEFAULTS, "ranker.mf", {"novelty": 0.0})
    assert (run_id(), run_id(ranker_options={"novelty": 0.0})) == (raised, before)
