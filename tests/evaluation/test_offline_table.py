from dataclasses import replace

import numpy as np
import pytest

from pipeline.evaluation.offline import score_rankers
from pipeline.settings.model import Settings
from pipeline.settings.scenario import Scenario
from pipeline.storage.folder import DataFolder
from pipeline.storage.project import Project
from tests.simulation.worlds import sample

PLUGIN = """
import numpy as np

class Mine:
    def __init__(self, platform, fault=None):
        self.fault = fault
        print("built from", len(platform.history.items))

    def fit(self, feedback, catalog, luck):
        if self.fault == "raises":
            raise KeyError("oops")
        if self.fault == "exits":
            raise SystemExit

    def score(self, viewers, items, catalog, luck):
        scores = luck.random((len(viewers), len(items)))
        return {"shape": scores[0], "nan": scores * np.nan}.get(self.fault, scores)
"""


def score(folder, real=None, **options):
    """A scenario with the plug-in for each set of options."""
    (folder / "mine.py").write_text(PLUGIN)
    scenarios = {
        name: Scenario().model_copy(update={"ranker": "mine:Mine", "ranker_options": given})
        for name, given in options.items()
    }
    settings = Settings.model_construct(scenarios=scenarios)
    project = Project(DataFolder(folder), settings, folder)
    finished = options.keys() - {"unfinished"}
    return score_rankers(project, real or sample(), finished, {}, lambda _, score: score())


def test_each_scenario_is_published_with_both_metrics(published):
    rows = published.rows("""select scenario, ranker, metric from eval.offline
        where 0 < ci_low and ci_low < value and value < ci_high order by all""")
    rankers = {"agents": "mf", "mf": "mf", "pop": "pop"}
    assert rows == [(*pair, metric) for pair in rankers.items() for metric in ("ndcg", "recall")]


def test_scenarios_that_share_a_ranker_share_one_fit_on_the_training_part(tmp_path, capsys):
    rows = score(tmp_path, first={}, second={})
    assert [row["scenario"] for row in rows] == ["first", "first", "second", "second"]
    assert capsys.readouterr().out == f"built from {120 * 9}\n"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("raises", "oops"), ("shape", "shape (256,)"), ("nan", "NaN"), ("exits", "SystemExit")],
)
def test_a_broken_ranker_is_left_out_with_a_warning(tmp_path, monkeypatch, fault, cause):
    warnings = []
    monkeypatch.setattr(
        "pipeline.evaluation.offline._log.warning",
        lambda text, *values: warnings.append(text % values),
    )
    rows = score(tmp_path, broken={"fault": fault}, sound={})
    assert {row["scenario"] for row in rows} == {"sound"}
    assert len(warnings) == 1 and "'broken'" in warnings[0] and cause in warnings[0]


def test_a_plugin_that_finished_no_run_is_not_let_into_this_process(tmp_path, capsys):
    assert score(tmp_path, unfinished={}) == []
    assert capsys.readouterr().out == ""


def test_with_one_interaction_a_user_there_is_nothing_to_train_on(tmp_path):
    once = replace(sample(), interaction_users=np.arange(9), interaction_items=np.arange(9))
    assert score(tmp_path, once, only={}) == []
