"""Each study's measure, from the engine through its dbt model, on an effect that a script plants."""

import re
import statistics

import numpy as np
import pytest
from scipy import stats

from pipeline.agents.recagent.profiles import history_of
from pipeline.evaluation.build import store_study_tests, store_t_quantiles
from pipeline.evaluation.checks import check_studies
from pipeline.evaluation.measured_runs import keep_measured
from pipeline.simulation.runs.run_writer import write_run
from pipeline.simulation.runs.store import RunStore
from pipeline.storage.database import connect
from pipeline.storage.dbt import build_models
from pipeline.storage.tables import store_rows
from tests.agents.minds import Script, act, simulation
from tests.simulation.worlds import world

TITLE = "Zephyra"
SAMPLE = world().sample


def conformist(choice):
    heard = [int(score) for score in re.findall(r"(?:give|gave) it (\d+)", choice.prompt)]
    return str(round(statistics.mean(heard)) if heard else 1 + 9 * (choice.seed % 2))


def knows(request):
    return TITLE in request.prompt.removesuffix(f"Have you heard of the premiere of {TITLE}?")


def gossips(**changes):
    """Who has heard of the premiere passes it on, searches for it and watches it."""

    def page(form):
        onward = "search for something" if knows(form) else "leave"
        return {b.name: "watch" if TITLE in b.question else "skip" for b in form.blanks} | {
            "onward": onward
        }

    purposes = {
        "importance": lambda _: {"importance": "9"},
        "page": page,
        "search": lambda _: {"query": TITLE},
        "talk": lambda choice: "post to all my friends" if knows(choice) else "say nothing",
        "post": lambda _: {"message": f"Come to {TITLE}!"},
        "knows": lambda choice: "Yes" if knows(choice) else "No",
    }
    return Script(**purposes | changes)


def reader(choice):
    return next((o for o in choice.options if f"'{o}'" in choice.prompt), "None of these")


def oracle(choice):
    last = SAMPLE.items[history_of(SAMPLE, SAMPLE.user_ids.index(choice.subject))[-1]].title
    assert f'"{last}"' not in choice.prompt  # the true item must not have leaked
    return last


def scenarios():
    """Each one's study, baseline, world, model and further arguments."""
    few = world(steps=5, warmup_steps=0, viewers=12, viewer_activity=1.0)
    long = world(steps=30, warmup_steps=0, leave_from_step=99)

    def agents(**options):
        return {"viewer": ("recagent", {"agents": 6, "pages": 2, "planning": False} | options)}

    premiere = {"study_options": {"premiere_step": 4}}
    quiz = Script(recall=reader, foil=reader)
    stream = {"sensory": False, "short_term": False, "forgetting": False, "reflection": False}
    swap = act(long, 16, ranker="mf", reranker=("swap", {"count": 3}))
    picking = agents(agents=1) | {"study_options": {"users": 12}}
    return {
        "random": ("cocoon", None, long, None, {}),
        "narrowed": ("cocoon", "random", long, None, {"forks": [act(long, 16, ranker="mf")]}),
        "mf": ("cocoon", None, long, None, {"ranker": "mf"}),
        "swapped": ("cocoon", "mf", long, None, {"ranker": "mf", "forks": [swap]}),
        "alone": ("conformity", None, few, Script(score=conformist), agents(contacts=0)),
        "together": ("conformity", "alone", few, Script(score=conformist), agents()),
        "gossips": ("diffusion", None, few, gossips(), agents() | premiere),
        "hermits": ("diffusion", None, few, gossips(), agents(contacts=0) | premiere),
        "liars": (
            "diffusion",
            None,
            few,
            gossips(knows=lambda _: "Yes"),
            agents(contacts=0) | premiere,
        ),
        "remembering": ("memory_ablation", None, few, quiz, agents(**stream, retrieved=50)),
        "amnesiac": ("memory_ablation", None, few, quiz, agents(memory=False)),
        "inventive": ("memory_ablation", None, few, Script(foil=lambda c: c.options[0]), agents()),
        "oracle": ("next_items", None, few, Script(next_item=oracle), picking),
    }


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    runs, listed = [], []
    for name, (study, baseline, setting, model, arguments) in scenarios().items():
        listed.append({"scenario": name, "study": study, "baseline": baseline})
        for seed in range(2 if study == "cocoon" else 1):
            run_id, lengths = (
                f"{name}-{seed}",
                setting.rules.model_dump(include={"steps", "warmup_steps"}),
            )
            (folder / run_id).mkdir()
            steps = simulation(setting, model, seed=seed, study=study, **arguments)
            write_run(folder / run_id, run_id, {"study_options.title": TITLE}, setting, steps)
            record = {"run_id": run_id, "scenario": name, "seed": seed, "status": "finished"}
            runs.append(record | lengths | {"is_current": True})
    with connect(folder / "build.duckdb") as connection:
        store_rows(connection, "sim.runs", runs)
        store_rows(connection, "sim.scenarios", listed)
        RunStore(folder).load(connection, [run["run_id"] for run in runs])
        store_t_quantiles(connection, 2)
        keep_measured(connection, [])
    build_models(folder / "build.duckdb", ["+study_summary,tag:evaluate"])
    with connect(folder / "build.duckdb") as connection:
        store_study_tests(connection)
    build_models(folder / "build.duckdb", ["study_comparison"])
    with connect(folder / "build.duckdb") as connection:
        yield connection


def outcomes(database, scenario):
    query = "select metric, mean from eval.study_summary where scenario = ? and step is null"
    return dict(database.execute(query, [scenario]).fetchall())


def curve(database, scenario, metric):
    query = "select mean from eval.study_summary where scenario = ? and metric = ? order by step"
    return [mean for (mean,) in database.execute(query, [scenario, metric]).fetchall()]


def test_a_planted_cocoon_is_found_and_none_where_there_is_none(database):
    assert abs(outcomes(database, "random")["entropy_change"]) < 0.05
    assert outcomes(database, "narrowed")["entropy_change"] < -0.3
    query = "select metric, difference from eval.study_comparison where scenario = 'swapped'"
    remedy = dict(database.execute(query).fetchall())
    assert remedy["slate_entropy_at_end"] > 0.3 and remedy["satisfaction_at_end"] < -0.05


def test_slate_entropy_and_its_interval_equal_scipys(database):
    by_seed = [
        np.mean(
            [
                stats.entropy(np.unique(genres, return_counts=True)[1], base=2)
                for (genres,) in slates
            ]
        )
        for slates in (
            database.execute(
                "select genres from sim.slates where run_id = ? and step = 9", [run]
            ).fetchall()
            for run in ("mf-0", "mf-1")
        )
    ]
    found = database.execute(
        "select ci_low, ci_high from eval.study_summary where scenario = 'mf' and step = 9 and metric = 'slate_entropy'"
    )
    assert found.fetchone() == pytest.approx(
        stats.t.interval(0.95, 1, np.mean(by_seed), stats.sem(by_seed))
    )


def test_conformists_converge_only_with_contacts(database):
    alone, together = outcomes(database, "alone"), outcomes(database, "together")
    assert alone["spread_at_end"] > 3 and alone["spread_change"] == alone["mean_change_rate"] == 0
    assert together["spread_at_end"] == 0
    assert together["spread_change"] == pytest.approx(-alone["spread_at_end"])
    assert curve(database, "together", "change_share")[::3] == [1, 0]


def test_gossip_spreads_a_premiere_and_fills_it(database):
    ties = database.execute("from sim.contacts where run_id = 'gossips-0'").df()
    [(host,)] = database.execute(
        "select recipient_id from sim.messages where run_id = 'gossips-0' and kind = 'planted'"
    ).fetchall()
    friends = (ties[["viewer_id", "contact_id"]] == host).to_numpy().sum()
    for metric in ("reached", "informed"):
        assert curve(database, "gossips", metric) == pytest.approx([(1 + friends) / 6, 1, 1, 1, 1])
    found = outcomes(database, "gossips")
    assert (found["attendance"], found["audience"], found["invented_at_end"]) == (1, 1, 0)
    assert found["tie_density_at_end"] == pytest.approx(len(ties) / 15)


def test_without_contacts_only_the_host_comes_and_a_false_yes_is_no_knowledge(database):
    for name, invented in (("hermits", 0), ("liars", 5 / 6)):
        assert outcomes(database, name) == pytest.approx(
            dict.fromkeys(
                ["audience", "informed_at_end", "reached_at_end", "remembered_at_end"], 1 / 6
            )
            | {"invented_at_end": invented, "tie_density_at_end": 0}
        )


def test_the_quiz_tells_memory_from_none_and_from_invention(database):
    full = {"recall": 1, "invented": 0, "remembered": 1, "retrieved": 1}
    assert outcomes(database, "remembering") == full
    assert outcomes(database, "amnesiac") == dict.fromkeys(full, 0)
    assert outcomes(database, "inventive")["invented"] == 1


def test_an_oracle_picks_every_next_item_and_the_baselines_do_not(database):
    found = outcomes(database, "oracle")
    assert (found["accuracy"], found["chance"]) == pytest.approx((1, 0.2))
    assert 0.2 < found["calibrated_accuracy"] == pytest.approx(1 - found["gain_over_calibrated"])
    assert found["popularity_accuracy"] < 1


def test_the_gate_passes_these_and_fails_a_share_above_one(database):
    assert all(check.passed for check in check_studies(database))
    database.begin()
    database.execute("update private.int_study_values set value = 1.5 where metric = 'recall'")
    assert [check.passed for check in check_studies(database)] == [False, True]
    database.rollback()
