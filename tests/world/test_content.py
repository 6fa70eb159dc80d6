"""Items' vectors and durations, and what a simulated item borrows."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from pipeline.simulation.arrays import appended
from pipeline.simulation.creators.protocol import Creation, OwnItem, placeholder_title
from pipeline.simulation.platform.information import NoSignal
from pipeline.simulation.platform.paper import PaperCreatorSide
from pipeline.simulation.streams import Streams
from pipeline.world.clicks.appeal import Appeal
from pipeline.world.content.durations import filled_durations
from pipeline.world.content.encoder import Content, Encoder
from pipeline.world.content.space import DIMENSIONS, reduced
from pipeline.world.fitted.creator_side import FittedCreatorSide
from pipeline.world.fitted.world import FittedWorld
from tests.simulation import planted, worlds

TOPICS = {
    "English": ("guitar chords solo riff", "pasta sauce recipe oven"),
    "Russian": ("гитара аккорды соло песня", "паста лапша рецепт духовка"),
    "Hindi": ("गिटार गाना संगीत धुन", "खाना रसोई मसाला पनीर"),
    "Chinese": ("吉他 和弦 独奏 音乐", "面条 酱汁 食谱 烤箱"),
    "Thai": ("กีตาร์ คอร์ด เพลง ดนตรี", "อาหาร สูตร ผัดไทย ครัว"),
}


def content_of(titles, given=None):
    return Content([OwnItem("", "", title) for title in titles], given)


def titles_in(language, count=60):
    rng, gap = np.random.default_rng(0), "" if language in ("Chinese", "Thai") else " "
    topics = [topic.split() for topic in TOPICS[language]]
    return [gap.join(rng.choice(topics[n % 2], 3, replace=False)) for n in range(count)]


@pytest.mark.parametrize("language", TOPICS)
def test_titles_on_one_topic_lie_together(language):
    vectors = content_of(titles_in(language)).vectors
    assert (vectors.shape, vectors.dtype) == ((60, DIMENSIONS), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.linalg.norm(vectors.mean(axis=0)) < 0.05
    cosines = vectors @ vectors.T
    assert cosines[::2, ::2].min() > cosines[::2, 1::2].max()


@pytest.mark.parametrize("titles", [[], [""], ["", "?!"], ["one"], ["a", "b"], ["the same"] * 50])
def test_titles_that_tell_nothing_are_at_zero(titles):
    content = content_of(titles)
    assert np.array_equal(content.vectors, np.zeros((len(titles), DIMENSIONS)))
    assert not content.encoder.encode(["something new", ""]).any()


def test_tags_count_and_an_item_without_text_is_at_zero():
    items = [OwnItem("", "", title) for title in [*titles_in("English"), ""]]
    vectors = Content([*items, OwnItem("", "", "", tags=("Guitar", "RIFF"))]).vectors
    assert not vectors[-2].any()
    assert vectors[-1] @ vectors[0] > 0 > vectors[-1] @ vectors[1]


def test_a_process_fits_once_for_all_the_runs_that_it_is_sent(monkeypatch):
    sent = pickle.dumps(content_of(titles_in("English", 61)))
    first = pickle.loads(sent).vectors
    monkeypatch.delattr(Encoder, "fit")
    assert pickle.loads(sent).vectors is first


def test_text_is_mapped_into_a_space_that_was_given():
    rng = np.random.default_rng(0)
    given = reduced(rng.normal(size=(2, 100))[np.arange(60) % 2] + rng.normal(0, 0.3, (60, 100)))
    partly = np.where(np.arange(60)[:, None] < 50, given, np.nan)
    content = content_of(titles_in("English"), partly)
    assert np.array_equal(content.vectors[:50], given[:50])
    assert (content.vectors[50:] * given[50:]).sum(axis=1).min() > 0.8
    assert content.encoder.encode(["Oven pasta"])[0] @ given[1] > 0.8


def test_an_unknown_duration_is_its_creators_or_else_the_platforms():
    known, creators = np.array([100, 300, np.nan, 0, 800]), np.array([0, 0, 0, 1, 2])
    assert filled_durations(known, creators).tolist() == [100, 300, 200, 400, 800]
    assert filled_durations(known * np.nan, creators).tolist() == [480] * 5


def test_appending_shares_memory_and_leaves_every_earlier_array_as_it_was():
    first = appended(np.zeros((2, 3)), np.ones((1, 3)))
    second, branch = appended(first, np.full((1, 3), 2)), appended(first, np.full((1, 3), 3))
    assert np.shares_memory(first, second)
    assert [each[:, 0].tolist() for each in (first, second, branch)] == [
        [0, 0, 1],
        [0, 0, 1, 2],
        [0, 0, 1, 3],
    ]


class Makes:
    def __init__(self, title=None, genre=None):
        self.title, self.genre = title, genre

    def create(self, views):
        genres = [self.genre or view.items[0].genre for view in views]
        return [
            Creation(genre, self.title or placeholder_title(view, genre))
            for view, genre in zip(views, genres, strict=True)
        ]


def fitted_world():
    data, fit = planted.small()
    durations = 60.0 + np.arange(len(data.sample.items))
    data = replace(data, sample=replace(data.sample, known_durations=durations))
    return FittedWorld.of(data, fit, planted.scenario().simulation)


def made(world, creators, policy):
    """The catalog, and the numbers of the new items."""
    side = (FittedCreatorSide if isinstance(world, FittedWorld) else PaperCreatorSide)(world, {})
    side.make(creators, policy, NoSignal(), Streams(0, 1))
    return side.catalog, np.arange(len(world.sample.items), len(side.catalog))


def test_an_unwritten_item_borrows_from_its_creator_and_a_newcomers_from_its_template():
    world = fitted_world()
    real, newcomer = world.real_creators[:20].tolist(), int(world.creators[-1])
    catalog, new = made(world, [*real, newcomer], Makes())
    sources = catalog.sources[new]
    assert catalog.creators[sources].tolist() == [*real, world.templates[-1]]
    assert [catalog.titles[item] for item in new] == [catalog.titles[item] for item in sources]
    for column in (catalog.genres, catalog.vectors, catalog.durations, catalog.sources):
        assert np.array_equal(column[new], column[sources])


def test_an_item_in_a_new_genre_borrows_from_that_genre():
    world = fitted_world()
    catalog, new = made(world, world.real_creators[:20].tolist(), Makes(genre="Music"))
    assert {world.sample.items[source].genre for source in catalog.sources[new]} == {"Music"}


def test_what_an_item_borrows_does_not_depend_on_who_else_uploads():
    world = fitted_world()
    creators = world.real_creators[:20].tolist()
    (all_of, _), (half, _) = (made(world, each, Makes()) for each in (creators, creators[10:]))
    assert np.array_equal(all_of.sources[-10:], half.sources[-10:])
    assert np.array_equal(all_of.keys[-10:], half.keys[-10:])


def test_no_two_items_share_a_key():
    catalog, _ = made(worlds.world(), [0, 5, 5], Makes())
    catalog = catalog.extended(np.array([5]), np.array([0]), np.ones(1), ["Later that day"])
    assert len(set(catalog.keys.tolist())) == len(catalog)


def test_a_written_title_is_encoded_and_lasts_as_long_as_one_of_its_creators_items():
    world = fitted_world()
    creator = int(world.real_creators[3])
    catalog, [new] = made(world, [creator], Makes(world.sample.items[0].title))
    assert catalog.sources[new] == -1
    assert catalog.vectors[new] == pytest.approx(catalog.vectors[0], abs=1e-6)
    assert catalog.durations[new] in catalog.durations[:new][catalog.creators[:new] == creator]


def test_a_borrowed_title_moves_no_appeal():
    world = fitted_world()
    catalog, _ = made(world, world.real_creators[:20].tolist(), Makes())
    untitled = replace(world, draws=replace(world.draws, title_slope=0.0))
    assert world.draws.title_slope > 0
    assert np.array_equal(Appeal(world).of(catalog), Appeal(untitled).of(catalog))


def test_in_the_paper_world_a_placeholder_stays_and_has_no_content():
    catalog, [new] = made(worlds.world(), [5], Makes(genre="Music"))
    assert (catalog.titles[new], catalog.vectors[new].any()) == ("[Music item, step 1]", False)
    assert catalog.durations[new] in catalog.durations[:new][catalog.creators[:new] == 5]
