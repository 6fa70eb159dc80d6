"""The demo dataset has the shape that the pipeline's later stages rely on."""

from pathlib import Path

import pandas as pd
import pytest
from pydantic import ValidationError

from pipeline.ingest.demo import comments as comment_module
from pipeline.ingest.demo.settings import DemoSettings
from pipeline.ingest.demo.tables import write_demo

TINY = DemoSettings(channels=12, videos=200, users=150, comments=4_000)


class Demo:
    def __init__(self, folder: Path, settings: DemoSettings) -> None:
        write_demo(folder, settings)
        self.channels = pd.read_csv(folder / "channels.csv")
        self.videos = pd.read_csv(folder / "videos.csv", parse_dates=["published_at"])
        comments = pd.read_csv(folder / "comments.csv", parse_dates=["published_at"])
        self.comments = comments.merge(self.videos, on="video_id", suffixes=("", "_video"))
        own = self.comments.author_id == self.comments.channel_id
        self.creator_replies = self.comments[own]
        self.interactions = self.comments[~own].drop_duplicates(["author_id", "video_id"])

    def sample(self) -> pd.DataFrame:
        """The interactions that pass the default sampling thresholds."""
        videos = self.videos[self.videos.groupby("channel_id").video_id.transform("size") >= 5]
        items = videos.sort_values("published_at").groupby("channel_id").tail(100)
        kept = self.interactions[self.interactions.video_id.isin(items.video_id)]
        return kept[kept.groupby("author_id").video_id.transform("size") >= 10]

    def sizes(self) -> dict[str, int]:
        return {
            "channels": self.videos.channel_id.nunique(),
            "videos": self.videos.video_id.nunique(),
            "users": self.interactions.author_id.nunique(),
            "comments": self.comments.comment_id.nunique(),
        }


@pytest.fixture(scope="module")
def demo(tmp_path_factory: pytest.TempPathFactory) -> Demo:
    return Demo(tmp_path_factory.mktemp("demo"), DemoSettings())


def test_the_same_settings_give_the_same_bytes_and_another_seed_does_not(tmp_path: Path) -> None:
    def files(name: str, settings: DemoSettings) -> dict[str, bytes]:
        write_demo(tmp_path / name, settings)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    first, other = files("a", TINY), files("c", TINY.model_copy(update={"seed": 1}))
    assert sorted(first) == ["channels.csv", "comments.csv", "videos.csv"]
    assert files("b", TINY) == first
    assert all(other[name] != first[name] for name in first)


@pytest.mark.parametrize(
    "sizes", [(1, 1, 1, 1), (3, 3, 50, 50), (2, 9, 1, 40), (20, 90, 1_000, 1_001), (9, 50, 70, 999)]
)
def test_sizes_are_exact_across_chunks(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, sizes: tuple[int, ...]
) -> None:
    monkeypatch.setattr(comment_module, "CHUNK_ROWS", 250)
    wanted = dict(zip(["channels", "videos", "users", "comments"], sizes, strict=True))
    made = Demo(tmp_path, DemoSettings(**wanted))
    assert made.sizes() == wanted
    assert len(made.comments) == made.videos.comment_count.sum() == wanted["comments"]


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"channels": 10, "videos": 9}, "every channel has a video"),
        ({"users": 10, "comments": 9}, "every user has a comment"),
        ({"channels": 0}, "greater than or equal to 1"),
        ({"seed": -1}, "greater than or equal to 0"),
    ],
)
def test_impossible_sizes_are_refused(sizes: dict[str, int], message: str) -> None:
    with pytest.raises(ValidationError, match=message):
        DemoSettings(**sizes)


def test_the_default_size_fills_the_default_sample(demo: Demo) -> None:
    sample = demo.sample()
    assert sample.author_id.nunique() >= 1_600
    assert 100 <= sample.channel_id.nunique() <= 150
    assert sample.category_id.nunique() == 14


def test_a_tiny_size_still_leaves_a_sample(tmp_path: Path) -> None:
    sample = Demo(tmp_path, TINY).sample()
    assert sample.author_id.nunique() >= 30
    assert sample.channel_id.nunique() >= 8


def test_tails_are_heavy(demo: Demo) -> None:
    per_user = demo.interactions.author_id.value_counts()
    assert (per_user <= 2).mean() > 0.5
    for counts in (per_user, demo.videos.comment_count, demo.channels.subscriber_count):
        assert counts.nlargest(len(counts) // 10).sum() > 0.4 * counts.sum()
    per_genre = demo.interactions.category_id.value_counts()
    assert per_genre.max() > 8 * per_genre.min()


def test_users_have_tastes_and_favourite_channels(demo: Demo) -> None:
    sample = demo.sample()
    shares = sample.groupby("author_id").category_id.value_counts(normalize=True)
    tastes = (shares >= 0.2).groupby("author_id").sum().value_counts(normalize=True)
    assert 0.6 < tastes[1] < 0.8
    assert 0.12 < tastes[2] < 0.3

    def top_channel_share(rows: pd.DataFrame) -> float:
        shares = rows.groupby("author_id").channel_id.value_counts(normalize=True)
        return float(shares.groupby("author_id").max().mean())

    # Loyalty is what is lost when users of one genre swap channels.
    swapped = sample.groupby("category_id").channel_id.transform(
        lambda channels: channels.sample(frac=1, random_state=0).to_numpy()
    )
    assert top_channel_share(sample) > top_channel_share(sample.assign(channel_id=swapped)) + 0.03


def test_creators_have_a_main_genre_and_the_papers_rates(demo: Demo) -> None:
    by_channel = demo.videos.groupby("channel_id")
    main_share = by_channel.category_id.value_counts(normalize=True).groupby("channel_id").max()
    assert 0.7 < main_share.mean() < 0.92
    days = (by_channel.published_at.max() - by_channel.published_at.min()) / pd.Timedelta(days=1)
    rate = by_channel.size() / days
    assert 0.2 < rate.median() < 0.32
    assert 0.02 < rate.min() < 0.06
    assert 2 < rate.max() < 5


def test_comments_follow_their_video_and_replies_their_parent(demo: Demo) -> None:
    comments = demo.comments
    assert (comments.published_at > comments.published_at_video).all()
    replies = comments[comments.parent_id.notna()].reset_index()
    parents = comments.set_index("comment_id").loc[replies.parent_id].reset_index()
    assert (replies.video_id == parents.video_id).all()
    assert (replies.published_at >= parents.published_at).all()
    assert parents.parent_id.isna().all()


def test_text_is_varied_and_labelled_synthetic(demo: Demo) -> None:
    assert demo.channels.title.str.startswith("Demo: ").all()
    assert demo.channels.title.is_unique
    assert demo.videos.title.nunique() > 0.4 * len(demo.videos)
    assert demo.videos.tags.str.contains("|", regex=False).all()
    assert 0.01 < demo.comments.text.str.contains("@").mean() < 0.1
    replies = demo.creator_replies
    selling = set(replies[replies.text.str.contains("discount")].channel_id)
    sharing = set(replies[replies.text.str.contains("hobby")].channel_id)
    assert selling and sharing and not selling & sharing
