"""The models' figures, worked out a second way."""

import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon

from pipeline.gates.rules import measure


def frame(folder, query):
    with duckdb.connect(folder.warehouse, read_only=True) as connection:
        return connection.execute(query).df()


def gini(values):
    return np.abs(values[:, None] - values).mean() / values.mean() / 2


def test_intervals_equal_scipys_paired_t(published):
    at_the_end = frame(published, "from eval.period_values where period = 'end' order by seed")
    values = at_the_end.groupby(["scenario", "metric"])
    for row in frame(published, "from eval.comparison").itertuples():
        ours, theirs = (values.get_group((s, row.metric))["value"] for s in ("mf", "pop"))
        differences = ours.to_numpy() - theirs.to_numpy()
        margin = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
        expected = differences.mean() + np.array([0, -margin, margin])
        assert [row.difference, row.ci_low, row.ci_high] == pytest.approx(expected)


def test_long_term_metrics_equal_those_from_the_raw_impressions(published):
    run = published.value("select run_id from sim.runs where scenario = 'pop' and seed = 1")
    items = frame(published, f"from sim.items where run_id = '{run}'")
    shown = frame(published, f"from sim.impressions where run_id = '{run}' and step > 4")
    shown = shown.merge(items, on="item_id")
    cohort = items["creator_id"].unique()
    exposures = shown["creator_id"].value_counts().reindex(cohort, fill_value=0).to_numpy()
    remaining = dict(
        published.rows(f"select step, creators_remaining from sim.steps where run_id = '{run}'")
    )
    by_viewer = pd.crosstab(shown["viewer_id"], shown["genre"])
    merit = frame(
        published,
        f"""
        select creator_id, rate * count(user_id) / items as merit
        from sim.cohort join small_youtube.creators using (creator_id)
        left join small_youtube.interactions using (creator_id)
        where run_id = '{run}' group by creator_id, rate, items
        """,
    ).set_index("creator_id")["merit"]
    lorenz = np.cumsum([0, *sorted(exposures)]) / exposures.sum()
    found = dict(published.rows(f"select metric, value from eval.long_term where run_id = '{run}'"))
    assert found == pytest.approx(
        {
            "user_welfare": (shown["action"] == "watch").sum(),
            "click_rate": (shown["action"] == "watch").mean(),
            "creator_retention": remaining[18] / remaining[4],
            "exposure_gini": gini(exposures),
            "exposure_merit_gini": gini(exposures / merit[cohort].to_numpy()),
            "worst_off_exposure": np.interp(len(cohort) / 5, range(len(lorenz)), lorenz),
            "relevance_lost": 0,
            "genre_diversity": stats.entropy(by_viewer, base=2, axis=1).mean(),
            "supply_diversity": stats.entropy(
                items.query("step > 4")["genre"].value_counts(), base=2
            ),
        }
    )
    assert found["creator_retention"] < 1


def test_what_creators_and_groups_gain_adds_up_to_the_change_in_welfare(published):
    welfare = published.value(
        "select difference from eval.period_comparison where (metric, period) = ('user_welfare', 'all')"
    )
    totals = published.rows("""
        select sum(difference) from eval.creator_impact
        union all
        select sum(difference * creators) from eval.group_impact group by grouped_by
    """)
    assert [total for (total,) in totals] == pytest.approx([welfare] * 3)


@pytest.mark.parametrize(
    "damage",
    [
        "delete from eval.creator_impact where size = 'small'",
        "update eval.creator_impact set ci_low = difference + 1",
        "delete from eval.group_impact where grouped_by = 'genre'",
        "update eval.group_impact set ci_high = difference - 1",
        "delete from eval.exposure_curve where creator_share = 1",
        "update eval.exposure_curve set mean = creator_share + 0.1",
        "update eval.genre_mix set exposures = exposures + 1",
        "update eval.genre_mix set items = 0",
        "update eval.comparison set p_adjusted = p_value / 2",
        "update eval.long_term set value = 0.3 where metric = 'worst_off_exposure'",
        "update eval.offline set value = 2",
    ],
)
def test_the_gate_measures_damage_to_a_table(published, tmp_path, damage):
    with duckdb.connect(shutil.copy(published.warehouse, tmp_path)) as connection:
        connection.execute(damage)
        totals, values = measure(connection, "eval_totals"), measure(connection, "eval_values")
    assert (totals["found"] != totals["expected"]).any() or values["is_out_of_range"].any()


def test_preference_divergence_equals_scipys(published):
    run = published.value("select run_id from sim.runs where scenario = 'agents'")
    genres = frame(
        published,
        f"""
        select 'made' as side, genre from sim.items where run_id = '{run}' and step > 0
        union all
        select 'real', items.genre from small_youtube.items join sim.cohort using (creator_id)
        where run_id = '{run}'
        """,
    )
    counts = pd.crosstab(genres["genre"], genres["side"])
    distance = jensenshannon(counts["made"], counts["real"], base=2)
    query = "select preference_js, preference_distance from eval.creator_alignment where seeds = 1"
    assert published.rows(query) == [pytest.approx((distance**2, distance))]


def test_diversity_divergence_equals_scipys(published):
    def histogram(lists):
        bits = [stats.entropy(pd.Series(genres).value_counts(), base=2) for genres in lists]
        return np.bincount(np.floor(np.round(bits, 9) / 0.25).astype(int), minlength=20)

    pairs = published.rows("""
        select made[:least(len(made), len(real))], real[:least(len(made), len(real))]
        from (
            select creator_id, list(genre order by step) as made from sim.items join sim.runs using (run_id)
            where scenario = 'agents' and step > 0 group by all having count(*) >= 2
        )
        join (select creator_id, list(genre order by recency_rank) as real from small_youtube.items group by all)
        using (creator_id)
    """)
    distance = jensenshannon(*map(histogram, zip(*pairs, strict=True)), base=2)
    found = published.value("select diversity_js from eval.creator_alignment where seeds = 1")
    assert 0 < found == pytest.approx(distance**2)
