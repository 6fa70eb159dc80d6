import duckdb
import numpy as np
import pytest

from pipeline.evaluation.sections.sensitivity import sensitivity
from pipeline.evaluation.tipping_points import tipping_rows
from pipeline.report.blocks import Table, flatten
from pipeline.report.published import Published
from pipeline.storage.tables import store_rows, tables
from pipeline.world.section import world
from tests.evaluation.pairs import pair

METRICS = ("user_welfare", "uploads", "click_rate")


@pytest.fixture
def study_of():
    with duckdb.connect() as connection:

        def make(rows):
            metrics = [
                {"metric": name, "label": name, "position": at} for at, name in enumerate(METRICS)
            ]
            given = {"eval.metrics": metrics, "sim.scenarios": [{"scenario": "new"}]} | rows
            for name in tables():
                if name.startswith(("eval.", "models.", "sim.")):
                    store_rows(connection, name, given.get(name, []))
            return Published(connection, False, True, [])

        yield make


def cells(blocks, name):
    [table] = [b for b in flatten(blocks) if isinstance(b, Table) and b.name == name]
    return [[getattr(cell, "text", cell) for cell in row] for row in table.rows]


def test_the_paper_world_has_neither_section(study_of):
    published = study_of({})
    assert world(published) == sensitivity(published) == []


def test_defaults_misses_and_targets_are_named(study_of):
    def fact(name, real, simulated, is_close, **more):
        row = {"scenario": "old", "fact": name, "real": real, "simulated": simulated}
        return row | {"is_close": is_close} | more

    parameters = [
        {"parameter": "arrivals_per_day", "value": 0.5, "source": "assumed", "note": ""},
        {"parameter": "reward_spread_within", "value": 1.0, "source": "measured", "note": ""},
    ]
    facts = [
        fact("uploads_per_day", 200.0, 260.0, False, real_low=190.0, real_high=205.0),
        fact("click_rate", 0.06, 0.061, True, is_target=True),
        fact("viewer_gini", None, 0.4, None),
        fact("creator_gini", 0.5, 0.1, False, scenario="new"),
    ]
    fit = [{"scenario": "old"}]
    blocks = world(
        study_of({"models.world": parameters, "eval.realism": facts, "models.world_fit": fit})
    )
    assert blocks[1].text == "The data has no dates, or too little, to fit arrivals."
    assert [row[1:] for row in cells(blocks, "realism")] == [
        ["200", "190", "205", "260", "+30.0%", "Misses"],
        ["n/a", "n/a", "n/a", "0.4", "n/a", "The data cannot tell"],
        ["0.06", "n/a", "n/a", "0.061", "+1.7%", "Target met"],
    ]


def lines_on(seeds):
    response, jitter = np.linspace(0, 0.3, seeds), np.resize([0.01, -0.01], seeds)
    planted = [1 + jitter, 0.2 - response + jitter, 2 + jitter]
    pairs, drawn = list(map(pair, planted, METRICS)), {"reward_response": response}
    return {
        "eval.tipping_points": [
            row | {"period": "end"}
            for one in pairs
            for margin in [None, -0.02][: 1 + (one.metric == "user_welfare")]
            for row in tipping_rows(one, drawn, margin)
        ],
        "eval.decision_metrics": [{"scenario": "new", "metric": "user_welfare", "role": "primary"}],
    }


def test_the_verdicts_metrics_and_any_flip_are_shown(study_of):
    blocks = sensitivity(study_of(lines_on(20)))
    holds, within, flips = cells(blocks, "tipping-points")
    assert holds[1:] == ["user_welfare", "0", "It holds along reward_response."]
    assert within[1:3] == ["user_welfare", "margin -2.0%"]
    assert flips[1] == "uploads" and "Lower where it is over about 0.20, and" in flips[3]


def test_too_few_seeds_is_said_once(study_of):
    [said] = sensitivity(study_of(lines_on(3)))
    assert said.text.count("Too few seeds") == 1
