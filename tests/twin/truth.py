"""A platform's files, and what each change truly does to it, cached in a folder."""

import ast
import hashlib
import json
import shutil
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.twin import exports, policies, world
from tests.twin.platforms import LONG_RUN, PLATFORMS

WARMUP_DAYS = 14
# By creatorsim's names for watches and their time, the standard error that is small enough.
METRICS = {"user_welfare": 0.005, "watch_time": 0.01}
FEWEST_FUTURES = 4


class Effect(NamedTuple):
    change: float  # relative to the logger
    standard_error: float


class Twin:
    def __init__(self, name, cache):
        self.name, self.spec = name, PLATFORMS[name]
        if name in LONG_RUN:
            self.days, self.most_futures, self.changes = 365, 8, ["no_newcomer_slots"]
            self.periods = {"first": slice(14), "end": slice(-91, None)}
        else:
            self.days, self.most_futures = 28, 12
            self.changes = [c for c in policies.CHANGES if c != "no_newcomer_slots"]
            self.periods = {"all": slice(None)}
        self.evidence = ["log", "comments"] if self.spec.comment_share else ["log"]
        self.folder = Path(cache) / f"{name}-{_fingerprint(self.spec)}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self._warmed = None, None

    def export(self, evidence, raw):
        """Puts videos.csv in the folder `raw`, with impressions.csv or comments.csv."""
        kind = {
            "log": ("impressions", exports.write_log),
            "comments": ("comments", exports.write_comments),
        }
        raw.mkdir(parents=True, exist_ok=True)
        for name, write in (("videos", exports.write_videos), kind[evidence]):
            if not (path := self.folder / f"{name}.csv").exists():
                write(path.with_suffix(".part"), *self._history)
                path.with_suffix(".part").replace(path)
            shutil.copy2(path, raw)

    def truth(self, changes):
        """An Effect by change, period and metric.

        Futures are added until each standard error is small enough, or within a twentieth of its
        effect, and up to `most_futures`.
        """
        effects, unsettled = {}, list(changes)
        runs = {change: [] for change in ("logger", *changes)}
        for future in range(1, self.most_futures + 1):
            for change in ("logger", *unsettled):
                runs[change].append(self._run(change, future))
            if future < FEWEST_FUTURES:
                continue
            for change in list(unsettled):
                found = dict(
                    self._effects(change, np.array(runs[change]), np.array(runs["logger"]))
                )
                effects |= found
                if all(
                    error <= max(METRICS[metric], abs(size) / 20)
                    for (_, _, metric), (size, error) in found.items()
                ):
                    unsettled.remove(change)
            if not unsettled:
                break
        return effects

    def short_test(self, change):
        """What a test of 14 days would report, as a table of [past_tests]."""
        logger, logs = self.spec.logger, []
        for future in range(1, FEWEST_FUTURES + 1):
            arms = [self._fortnight(p, future) for p in (policies.CHANGES[change](logger), logger)]
            logs.append(np.log(arms[0] / arms[1]))
        means, margins = np.mean(logs, 0), 1.96 * np.std(logs, 0, ddof=1) / np.sqrt(len(logs))
        figures = np.expm1([means, means - margins, means + margins]).T
        return {
            metric: {
                key: f"{100 * value:.3f}%"
                for key, value in zip(("change", "low", "high"), own, strict=True)
            }
            for metric, own in zip(("user_welfare", "new_creator_exposure"), figures, strict=True)
        }

    def _fortnight(self, policy, future):
        """Its watches, and the share of its impressions that are of new creators."""
        platform, watches, are_new = deepcopy(self._warm(future)), 0, [True]
        for _ in range(14):
            shown, items = platform.step(policy), platform.items
            firsts = np.full(items["creator"].max() + 1, np.inf)
            np.minimum.at(firsts, items["creator"], items["day"])
            tenures = items["day"].max() - firsts[items["creator"][shown.item]]
            watches += shown.watches.sum()
            are_new += (tenures < policies.NEWCOMER_DAYS).tolist()
        return np.array([watches, np.mean(are_new)])

    def _effects(self, change, changed, logged):
        for period, days in self.periods.items():
            for column, metric in enumerate(METRICS):
                new, old = (runs[:, days, column].sum(axis=1) for runs in (changed, logged))
                ratio = new.sum() / old.sum()
                error = np.std(new - ratio * old, ddof=1) / old.mean() / np.sqrt(len(old))
                yield (change, period, metric), Effect(ratio - 1, error)

    def _run(self, change, future):
        """Expected watches and seconds on each day after the warm-up."""
        if not (path := self.folder / f"{change}-{future}.json").exists():
            logger, platform = self.spec.logger, deepcopy(self._warm(future))
            policy = logger if change == "logger" else policies.CHANGES[change](logger)
            days = (platform.step(policy) for _ in range(self.days))
            sums = [[shown.watches.sum(), shown.seconds.sum()] for shown in days]
            path.with_suffix(".part").write_text(json.dumps(sums))
            path.with_suffix(".part").replace(path)
        return json.loads(path.read_text())

    def _warm(self, future):
        if self._warmed[0] != future:
            platform = deepcopy(self._history[0])
            platform.begin_future(future)
            for _ in range(WARMUP_DAYS):
                platform.step(self.spec.logger)
            self._warmed = future, platform
        return self._warmed[1]

    @cached_property
    def _history(self):
        platform = world.World(self.spec)
        return platform, [platform.step(self.spec.logger) for _ in range(world.HISTORY_DAYS)]


def _fingerprint(spec):
    code = [ast.dump(ast.parse(Path(m.__file__).read_text())) for m in (exports, policies, world)]
    return hashlib.sha256(repr((spec, WARMUP_DAYS, code)).encode()).hexdigest()[:10]
