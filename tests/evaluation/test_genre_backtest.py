import duckdb
import numpy as np
import pandas as pd
import pytest

from pipeline.evaluation.genre_backtest import store_genre_backtest
from pipeline.storage.database import records

GENRES = ["Music", "News", "Sports"]


def scored(earlier, later, by_scenario, cutoff="2021-01-01"):
    """Each gives every creator's genres, in a list."""
    videos = pd.DataFrame(
        {
            "video_id": f"{day}{c}-{n}",
            "channel_id": str(c),
            "genre": genre,
            "published_at": pd.Timestamp(day),
        }
        for day, side in (("2020-12-31", earlier), ("2021-01-01", later))
        for c, genres in enumerate(side)
        for n, genre in enumerate(genres)
    )
    items = pd.DataFrame(
        {"run_id": name, "creator_id": str(c), "genre": genre, "step": 1}
        for name, side in by_scenario.items()
        for c, genres in enumerate(side)
        for genre in genres
    )
    with duckdb.connect() as connection:
        for schema in ("clean", "sim", "inputs", "private"):
            connection.execute(f"create schema {schema}")
        connection.from_df(videos).create("clean.videos")
        connection.from_df(items).create("sim.items")
        connection.execute(
            "create table private.stg_runs as select distinct run_id, run_id as scenario, 0 as seed from sim.items;"
            "create table inputs.sample_settings as select ?::date as cutoff, 100 as items_per_creator",
            [cutoff],
        )
        store_genre_backtest(connection)
        return {row["scenario"]: row for row in records(connection, "from eval.genre_backtest")}


def test_a_right_pooled_mix_earns_nothing_if_each_creator_is_wrong():
    real = [["Music"], ["News"], []]
    found = scored(
        [["Music"], ["News"], ["News"]], real, {"swapped": [["News"], ["Music"], ["News"]]}
    )
    figures = [found["swapped"][key] for key in ("divergence", "history_divergence", "creators")]
    assert figures == pytest.approx([1, 0, 2])


def test_history_ties_with_itself_on_few_items_and_foresight_beats_it():
    rng = np.random.default_rng(0)
    before, after = rng.dirichlet([1, 1, 1], (2, 300))
    earlier, later = ([rng.choice(GENRES, 30, p=mix) for mix in mixes] for mixes in (before, after))
    few = {"history": earlier, "foresight": later}
    found = scored(
        earlier, later, {name: [rng.choice(own, 3) for own in side] for name, side in few.items()}
    )
    assert found["history"]["ci_low"] < 0 < found["history"]["ci_high"]
    assert found["foresight"]["ci_high"] < -0.05


def test_without_a_cutoff_there_is_nothing_to_score():
    assert scored([["Music"]], [["Music"]], {"a": [["Music"]]}, cutoff=None) == {}
