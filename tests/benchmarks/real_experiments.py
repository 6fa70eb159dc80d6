"""Predicts two real experiments through the product's own fit and engine.

    python -m tests.benchmarks.real_experiments DATA_FOLDER WORK_FOLDER [coat] [music_lab]

coat:      Schnabel et al. (2016). It is fitted to the coats that people chose to rate, and scored
           on those that they were given at random.
music_lab: Salganik, Dodds and Watts (2006), and Salganik and Watts (2008). It is fitted to each
           experiment's random arm. Screen orders are not known, so the slots' curve is the default.

Every item is its own creator's, and nobody responds. Benchmark `responses` has two more.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from pipeline.api import simulate
from pipeline.plugins import NO_ITEM
from pipeline.world.settings import RESPONSES

SEEDS, DAY = 8, pd.Timestamp("2020-06-01")


class Listing:
    """Ranks the real items by their counts, which are given, and grow if it `counts_on`."""

    observes = True

    def __init__(self, platform, counts, counts_on=False):
        self.given, self.counts_on, self.later = counts, counts_on, {}

    def fit(self, feedback, catalog, rng):
        pass

    def observe(self, feedback, catalog):
        for item in feedback.items[feedback.watched] if self.counts_on and catalog.step > 1 else ():
            self.later[item] = self.later.get(item, 0) + 1

    def score(self, viewers, items, catalog, rng):
        counts = [self.given.get(catalog.item_ids[n], -1e9) + self.later.get(n, 0) for n in items]
        return np.array(counts) + rng.random((len(viewers), len(items)))


class Only:
    """Shows each viewer the best of the items that `offered` gives it, once."""

    depth = 1000

    def __init__(self, platform, offered):
        self.offered, self.size, self.shown = offered, platform.slate_size, set()

    def rerank(self, candidates, catalog, streams):
        slates = np.full((len(candidates.viewers), self.size), NO_ITEM)
        for slate, viewer, items in zip(slates, candidates.viewers, candidates.items, strict=True):
            if catalog.step > 1 and viewer not in self.shown:
                self.shown.add(viewer)
                allowed = self.offered(viewer, streams.seed)
                best = [n for n in items if n != NO_ITEM and catalog.item_ids[n] in allowed]
                slate[: len(best[: self.size])] = best[: self.size]
        return slates


def write(folder, items, people, chosen, rules):
    """`people` and `chosen` are by interaction. Those have no times, so interest is made even."""
    (folder / "raw").mkdir(parents=True, exist_ok=True)
    videos = {"video_id": items, "channel_id": [f"by-{item}" for item in items], "genre": "All"}
    pd.DataFrame(videos | {"published_at": DAY}).to_csv(folder / "raw" / "videos.csv", index=False)
    numbers = np.random.default_rng(0).permutation(len(chosen))
    comments = {"comment_id": numbers, "video_id": chosen, "author_id": people}
    comments["published_at"] = DAY + pd.to_timedelta(numbers % 200, "D")
    pd.DataFrame(comments).to_csv(folder / "raw" / "comments.csv", index=False)
    rules = dict.fromkeys(RESPONSES, 0) | rules | {"warmup_steps": 1, "viewers": '"all"'}
    (folder / "creatorsim.toml").write_text(
        'llm.model = "none"\nclean.set_aside = []\n'
        "[sample]\nmin_items_per_creator = 1\nmin_interactions_per_user = 1\n[simulation]\n"
        + "".join(f"{key} = {value}\n" for key, value in rules.items())
        + '[scenarios.today]\nranker = "random"\ncreator = "history"\n'
    )


def watches(folder, offered, **options):
    """For each seed, the expected watches of a person, and the drawn ones by item."""
    for seed in range(SEEDS):
        keys = {"ranker": Listing, "ranker_options": options, "creator": "history"}
        run = simulate(
            folder, seed=seed, reranker=Only, reranker_options={"offered": offered}, **keys
        )
        steps, shown = run.table("steps"), run.table("impressions")
        shown = shown[shown["step"] > 1]
        by_item = (shown["action"] == "watch").groupby(shown["item_id"]).sum()
        yield steps["expected_watches"][1:].sum() / shown["viewer_id"].nunique(), by_item


def change(ours, theirs):
    logs = np.log([a[0] / b[0] for a, b in zip(ours, theirs, strict=True)])
    low, high = np.expm1(stats.ttest_1samp(logs, 0).confidence_interval())
    return f"{np.expm1(logs.mean()):+.1%} [{low:+.1%}, {high:+.1%}]"


def gini(runs):
    sorted_counts = (np.sort(by_item) for _, by_item in runs)
    return np.mean(
        [c @ (2 * np.arange(len(c)) + 1 - len(c)) / len(c) / c.sum() for c in sorted_counts]
    )


def coat(data, work):
    chosen = pd.read_csv(data / "coat" / "self_selected.csv.gz").query("rating >= 4")
    items = [f"coat{n}" for n in range(300)]
    liked = [items[number] for number in chosen["item"]]
    rules = {"steps": 2, "slate_size": 3, "position_power": 0, "viewer_activity": 1.0}
    write(folder := work / "coat", items, chosen["user"].tolist(), liked, rules)
    counts = {item: liked.count(item) for item in items}

    def offered(viewer, seed):
        return set(np.random.default_rng([viewer, seed]).choice(items, 16, replace=False))

    random, popular, unpopular = (
        list(watches(folder, offered, counts={item: sign * n for item, n in counts.items()}))
        for sign in (0, 1, -1)
    )
    print(f"coat: most popular {change(popular, random)}; least {change(unpopular, random)}")


def music_lab(data, work):
    downloads, songs = (
        pd.read_csv(data / "music_lab" / name) for name in ("downloads.csv.gz", "song_worlds.csv")
    )
    for experiment in (2, 4):
        own = downloads.query("experiment == @experiment and arm == 'random'")
        listed = songs.query("experiment == @experiment")
        items = [f"song{song}" for song in np.unique(listed["song_id"])]
        # In a random arm every song had the same exposure, so all of the spread is appeal.
        rules = {"steps": 30, "slate_size": len(items), "viewer_activity": 0.08, "appeal_share": 1}
        slots = (np.arange(1, len(items) + 1) ** -0.55).sum()
        rules["click_rate"] = len(own) / own["user_id"].nunique() / slots
        chosen = [f"song{song}" for song in own["song_id"]]
        write(folder := work / f"music{experiment}", items, own["user_id"].tolist(), chosen, rules)

        def arm(name, listed=listed, folder=folder, items=items):
            first = listed[listed["arm"] == name].drop_duplicates("song_id")
            counts = {f"song{row.song_id}": row.initial_count for row in first.itertuples()}
            return list(
                watches(folder, lambda *_: set(items), counts=counts, counts_on=name != "random")
            )

        random, popular = arm("random"), arm("popularity")
        print(
            f"music lab {experiment}: popularity {change(popular, random)};",
            f"Gini {gini(popular):.2f} against {gini(random):.2f}",
        )
        if experiment == 4:
            inverted = arm("popularity_inverted")
            print(
                f"inverted against popularity {change(inverted, popular)}; Gini {gini(inverted):.2f}"
            )


if __name__ == "__main__":
    for name in sys.argv[3:] or ("coat", "music_lab"):
        globals()[name](*map(Path, sys.argv[1:3]))
