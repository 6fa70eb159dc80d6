"""Vectors from the user's column or from an embedding model."""

from dataclasses import replace
from datetime import date

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from pipeline.errors import InputError
from pipeline.sample import vectors
from pipeline.sample.loading import data_version, load_sample
from pipeline.sample.vectors import load_content, store_vectors
from pipeline.simulation.creators.protocol import OwnItem
from pipeline.storage.database import replace_table, scalar
from pipeline.world.content.encoder import Content
from tests.model_server import ModelServer, word_vector
from tests.projects import NO_MODEL
from tests.simulation.worlds import sample

COUNT = 40
ITEMS = [
    OwnItem(f"v{n}", "", ["guitar solo", "pasta recipe"][n % 2] + f" {n}") for n in range(COUNT)
]
# The user's vectors tell apart what the titles do not: the first half from the second.
OWN = np.random.default_rng(0).normal(size=(2, 100))[np.arange(COUNT) * 2 // COUNT]
OWN += np.random.default_rng(1).normal(0, 0.1, OWN.shape)
BY_CONTENT = """
[scenarios.by_content]
creator = "history"
ranker = "content"
ranker_options.objective = "watch_time"

[content]
model = "openai/scripted-vectors"
"""


class Words:
    def embed(self, texts):
        return np.array([word_vector(text) for text in texts])


def stored(own, embedder=None, cutoff=None):
    connection = duckdb.connect()
    videos = {
        "video_id": [item.item_id for item in ITEMS],
        "title": [item.title for item in ITEMS],
        "tags": pa.nulls(COUNT, pa.list_(pa.string())),
        "published_at": [date(2020, 1 + n // 10, 1) for n in range(COUNT)],
        "vector": pa.array(list(own), pa.list_(pa.float64())),
    }
    replace_table(connection, "clean.videos", pa.table(videos))
    store_vectors(connection, cutoff, embedder)
    return connection


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_a_users_vectors_keep_their_neighbours(scale, monkeypatch):
    monkeypatch.setattr(vectors, "_BATCH", 7)
    monkeypatch.setattr(vectors, "_MOST_FITTED", 11)
    found = load_content(stored(OWN * scale), ITEMS).vectors
    assert np.linalg.norm(found, axis=1) == pytest.approx(1, abs=1e-5)
    assert (found[:20] @ found[:20].T).min() > 0.9 > -0.9 > (found[:20] @ found[20:].T).max()


def test_a_video_with_no_vector_or_with_zeros_is_placed_by_its_title():
    by_topic = OWN[np.arange(COUNT) % 2 * 20 + np.arange(COUNT) // 2]
    content = load_content(stored([None, np.zeros(100), *by_topic[2:]]), ITEMS)
    assert np.isnan(content.given[:, 0]).sum() == 2
    assert (content.vectors[:2] * content.vectors[2:4]).sum(axis=1).min() > 0.9


def test_a_model_goes_before_the_column():
    found = load_content(stored(OWN, Words()), ITEMS).vectors
    assert (found[::2] @ found[::2].T).min() > (found[::2] @ found[1::2].T).max()


@pytest.mark.parametrize("embedder", [None, Words()])
def test_a_backtest_sees_no_later_video(embedder):
    connection = stored(OWN, embedder, cutoff=date(2020, 4, 1))
    assert scalar(connection, "select count(*) from models.item_vectors") == 30


def test_with_neither_or_in_a_warehouse_without_the_table_titles_decide():
    for connection in (stored([None] * COUNT), duckdb.connect()):
        assert np.array_equal(load_content(connection, ITEMS).vectors, Content(ITEMS).vectors)


def test_vectors_that_are_all_alike_are_refused():
    with pytest.raises(InputError, match="point the same way"):
        stored(np.outer(np.arange(1, COUNT + 1), [1.0, 2.0, 3.0]))


def test_vectors_and_durations_enter_the_fingerprint():
    real = sample()
    others = [
        replace(real, content=Content(real.items)),
        replace(real, content=Content(real.items, -real.item_vectors)),
        replace(real, known_durations=real.known_durations + 1),
    ]
    assert len({data_version(each) for each in [real, sample(), *others]}) == 4


@pytest.mark.slow
def test_a_named_model_is_asked_once_and_its_vectors_reach_the_runs(empty):
    with ModelServer() as server:
        llm = f'model = "none"\nembedding_api_base = "{server.url}"'
        empty.fill().configure(NO_MODEL.replace('model = "none"', llm) + BY_CONTENT).run()
    asked = [text for body in server.requests for text in body["input"]]
    assert len(asked) == len(set(asked)) > 100
    with duckdb.connect(empty.warehouse, read_only=True) as connection:
        assert not np.isnan(load_sample(connection).content.given).any()
    assert empty.value("select count(distinct run_id) from sim.impressions") == 6
