"""A sweep through the whole pipeline."""

import pytest

from pipeline.project_files import read_sql
from tests.projects import with_model

GRID = """
[execution]
workers = 1

[scenarios.grid]
creator = "history"
ranker = ["pop", "mf"]
leave_below = [0.2, 0]
compare_with = "grid"

[scenarios.twin]
creator = "history"
leave_below = [0]
compare_with = "grid"
"""
TWIN = "twin+leave_below=0"


@pytest.mark.slow
def test_a_sweep_is_paired_recorded_and_equal_to_its_twin(copy, model):
    copy.configure(with_model(model.url) + GRID).run()
    assert copy.rows("select distinct scenario, baseline from eval.comparison order by all") == [
        ("grid+ranker=mf+leave_below=0", "grid+ranker=pop+leave_below=0"),
        ("grid+ranker=mf+leave_below=0.2", "grid+ranker=pop+leave_below=0.2"),
        ("mf", "pop"),
        (TWIN, "grid+ranker=mf+leave_below=0"),
    ]
    swept = "select sweep, key, value, position from sim.sweeps where scenario = '{}' order by key"
    assert copy.rows(swept.format("grid+ranker=pop+leave_below=0")) == [
        ("grid", "ranker", "pop", 1),
        ("grid", "simulation.leave_below", "0.0", 2),
    ]
    assert copy.rows("""
        select count(*), count(run_settings.value) from sim.sweeps join sim.runs using (scenario)
        left join sim.run_settings using (run_id, key, value)
    """) == [(18, 18)]

    for table in ("comparison", "creator_impact", "group_impact"):
        figures = f"select distinct difference, ci_low, ci_high from eval.{table} where scenario = "
        assert copy.rows(f"{figures}'{TWIN}'") == [(0, 0, 0)]
        assert len(copy.rows(f"{figures}'mf'")) > 1
    verdicts = "select distinct p_adjusted, is_established, seeds_to_settle from eval.comparison"
    assert copy.rows(f"{verdicts} where scenario = '{TWIN}'") == [(1, False, None)]

    summed_up = copy.rows(read_sql("examples/does_it_survive_the_assumptions"))
    assert {row[-1] for row in summed_up if row[0] == "twin"} == {"tried in one world only"}
    [welfare] = [row for row in summed_up if row[:2] == ("grid ranker=mf", "user_welfare")]
    assert welfare[2] == 2
    assert 0 < welfare[5] < welfare[6]
    assert ("grid ranker=mf", "relevance_lost", 2, 0, 0, 0, 0, "no difference") in summed_up
