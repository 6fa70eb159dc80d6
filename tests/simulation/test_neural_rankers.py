import subprocess
import sys

import numpy as np
import pytest
import torch

from pipeline.simulation.arrays import NO_ITEM
from pipeline.simulation.components import build
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.clicks import Clicks
from pipeline.simulation.rankers.networks import adam, dcn, din, learner
from pipeline.simulation.rankers.networks.protocol import Inputs
from pipeline.simulation.rankers.protocol import NO_FEEDBACK, Feedback, History
from pipeline.simulation.setup import Setup
from tests.simulation.worlds import USERS, world

both = pytest.mark.parametrize("name", ["din", "dcn"])


def luck():
    return np.random.default_rng(0)


def fitted(name):
    setting = world()
    ranker = build("ranker", name, {"first_epochs": 1}, Setup(setting, 0))
    catalog = Catalog.of_real_items(setting.sample)
    ranker.fit(NO_FEEDBACK, catalog, luck())
    return lambda: ranker.score(np.arange(USERS), np.arange(40), catalog, luck())


def paper_dcn(w, viewer, item, _):
    x = x0 = np.concatenate([viewer, item])
    for vector, bias in zip(w["cross"].T[:-1], w["cross_bias"], strict=True):
        x = np.outer(x0, x) @ vector + bias + x
    deep = np.maximum(x0 @ w["first"] + w["first_bias"], 0)
    deep = np.maximum(deep @ w["second"] + w["second_bias"], 0)
    return x @ w["cross"][:, -1] + deep @ w["out"] + w["out_bias"][0]


def paper_din(w, viewer, item, past):
    def layer(name, inputs, *matrices):
        x = np.concatenate(inputs) @ np.vstack([w[m] for m in matrices]) + w[f"{name}_bias"]
        return np.where(x > 0, x, w[f"{name}_slope"] * x)

    interest = np.zeros(len(item))
    for click in past:
        unit = layer("attention", [click, item, click * item], "of_click", "of_item", "of_product")
        interest += (unit @ w["weight"] + w["weight_bias"]) * click / 3
    first = layer("first", [interest, item, viewer], "interest", "item", "viewer")
    return layer("second", [first], "second") @ w["out"] + w["out_bias"][0]


@pytest.mark.parametrize(
    ("network", "formula"),
    [
        (dcn.DeepAndCross(2, 3), paper_dcn),
        (dcn.DeepAndCross(2, 0), paper_dcn),
        (din.DeepInterest(2, 3), paper_din),
    ],
)
def test_training_and_scoring_both_give_the_papers_formula(network, formula):
    stream = luck()
    weights = {k: stream.normal(0, 0.3, v.shape) for k, v in network.start(stream).items()}
    viewers, items, clicked = (stream.normal(size=shape) for shape in ((3, 2), (3, 6), (4, 6)))
    item_ids, clicked_ids = np.array([11, 20, 12]), np.array([NO_ITEM, 10, 11, 12])
    past = np.array([[1, 2, 3], [0, 0, 0], [0, 1, 2]])
    expected = np.zeros((3, 3))
    for row, column in np.ndindex(3, 3):
        others = [n for n in past[row] if clicked_ids[n] not in (NO_ITEM, item_ids[column])]
        expected[row, column] = formula(weights, viewers[row], items[column], clicked[others])
    inputs = Inputs(*map(torch.tensor, (viewers, items, clicked, past, item_ids, clicked_ids)))
    tensors = {name: torch.tensor(values) for name, values in weights.items()}
    assert network.grid(tensors, inputs).numpy() == pytest.approx(expected)
    assert network.pairs(tensors, inputs).numpy() == pytest.approx(expected.diagonal())


def test_an_examples_past_holds_only_earlier_clicks():
    history = History(np.array([1, 0, 1]), np.array([5, 6, 7]), 3, 1, 1, 8)
    feedback = Feedback(np.array([1, 1, 0, 1]), np.arange(8, 12), np.array([0, 1, 1, 0]) == 1)
    clicks, no = Clicks(history, feedback, 2), NO_ITEM
    pasts = [[no, no], [no, no], [no, 5], [5, 7], [5, 7], [no, 6], [7, 9]]
    assert clicks.before(np.arange(7)).tolist() == pasts
    assert clicks.latest().tolist() == [[6, 10], [7, 9], [no, no]]


def test_adam_follows_its_paper():
    table, value, first, second = adam.with_moments(torch.ones(1)), 1.0, 0.0, 0.0
    for step, gradient in enumerate([0.5, -2.0, 0.1], 1):
        adam.update(table, torch.tensor([gradient]), step, rate=0.1, decay=0.5)
        first, second = 0.9 * first + 0.1 * gradient, 0.999 * second + 0.001 * gradient**2
        value = 0.95 * value - 0.1 * first / (1 - 0.9**step) / (second / (1 - 0.999**step)) ** 0.5
    assert table[0].item() == pytest.approx(value, rel=1e-5)


@both
def test_torchs_threads_and_random_state_neither_matter_nor_change(name):
    original, results = torch.get_num_threads(), []
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            state = torch.manual_seed(threads).get_state()
            results.append(fitted(name)())
            assert torch.get_num_threads() == threads
            assert torch.equal(torch.get_rng_state(), state)
    finally:
        torch.set_num_threads(original)
    assert np.array_equal(*results)


@both
def test_scoring_in_blocks_changes_nothing(name, monkeypatch):
    score = fitted(name)
    whole = score()
    monkeypatch.setattr(learner, "_VIEWERS_AT_ONCE", 50)
    monkeypatch.setattr(learner, "_ITEMS_AT_ONCE", 13)
    assert score() == pytest.approx(whole, abs=1e-5)


def test_settings_that_name_a_neural_ranker_load_without_torch():
    code = """
import sys
from pipeline.settings.scenario import Scenario
Scenario(ranker="din"), Scenario(ranker="dcn")
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
