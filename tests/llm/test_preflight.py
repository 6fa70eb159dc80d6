import shutil
import socket

import pytest

from pipeline.orchestration.estimate.preflight import preflight
from pipeline.orchestration.estimate.remaining import estimate
from pipeline.orchestration.receipts import make_runs, run_stage
from pipeline.storage.project import Project
from tests.model_server import ModelServer
from tests.projects import NO_MODEL, with_model

EARLY = '[scenarios.early]\ncreator = "random"\n'
LATE = '[scenarios.late]\ncreator = "history"\nviewer = "llm"\nmodel = "openai/late"\napi_base = "{}"\n'


def runs(folder):
    return sorted(path.name for path in (folder.path / "work/real/runs").iterdir())


def test_a_wrong_key_for_a_late_scenario_costs_one_call_and_no_simulation(copy, model):
    before = runs(copy)
    with ModelServer(key="the right one") as server:
        copy.configure(with_model(model.url) + EARLY + LATE.format(server.url))
        outcome = copy.cli("run")
        preflight(Project.open(copy.path), will_simulate=False)  # profiles do not need that model
    assert (outcome.code, len(server.requests), runs(copy)) == (2, 1, before)
    assert "Incorrect API key" in outcome.err


def test_a_dead_server_for_a_late_scenario_is_found_before_profiles_are_paid_for(copy, model):
    with socket.socket() as unused:  # bound but not listening, so connections are refused
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        copy.configure(with_model(model.url, 'revision = "new"') + LATE.format(address))
        outcome = copy.cli("run")
    assert (outcome.code, model.requests) == (2, [])
    assert f"{address} cannot be reached" in outcome.err


def test_work_that_is_wholly_cached_is_foreseen_to_need_no_call_and_makes_none(copy, model):
    for run in Project.open(copy.path).runs.finished():
        if run["scenario"] == "agents":
            shutil.rmtree(copy.path / "work/real/runs" / run["run_id"])
    copy.configure(with_model(model.url) + "[gates]\nmax_fallback_share = 0.3")  # profiles again
    project = Project.open(copy.path)
    [task] = estimate(project)
    assert (task.name, task.workload.calls) == ("agents, 1 run", 0)
    preflight(project, will_simulate=True)
    for stage in ("profiles", "models"):
        run_stage(project, stage)
    assert [outcome.partition for outcome in make_runs(project) if not outcome.was_reused] == [
        "agents/seed-0"
    ]
    assert model.requests == []


@pytest.mark.parametrize(
    ("llm", "scenario", "words"),
    [
        ("max_cost_usd = 5", "", "price of 'openai/scripted' is unknown"),
        ("", "max_cost_usd = 5", "price of 'openai/scripted' is unknown"),
        ("max_calls = 5", "max_calls = 6", "over llm.max_calls = 5"),
    ],
)
def test_a_limit_that_cannot_be_kept_is_refused_before_any_work(empty, model, llm, scenario, words):
    outcome = empty.configure('source = "demo"' + with_model(model.url, llm) + scenario).cli("run")
    assert outcome.code == 2
    assert words in outcome.err
    assert not list(empty.path.rglob("*.duckdb"))


def test_time_allows_for_workers(copy):
    def seconds(workers):
        copy.configure(f"execution.workers = {workers}" + NO_MODEL.replace("= 18", "= 19"))
        return sum(task.seconds for task in estimate(Project.open(copy.path)))

    assert seconds(1) == pytest.approx(2 * seconds(2)) == pytest.approx(4 * seconds(64))


@pytest.mark.slow
def test_a_run_with_too_many_fallbacks_fails_its_gate_and_is_asked_again(copy, model):
    copy.configure(with_model(model.url).replace("seeds = 1", "seeds = 2"))
    model.reply = lambda _: '{"choice": "Knitting"}'
    outcome = copy.cli("run")
    assert outcome.code == 1
    assert "agents, seed 1" in outcome.err
    assert "max_fallback_share" in outcome.err
    assert copy.rows("select seed from sim.runs where status = 'failed'") == [(1,)]
    [task] = estimate(Project.open(copy.path))
    assert task.workload.calls > 0
