"""A small result of every built-in component, and every default, as pins.json holds them.

`python -m tests.simulation.pins` pins what is new or has a new version. It changes no other pin.

The results hold on any processor. Ranking amplifies rounding, so the runs rank at random, and a
ranker is pinned by the scores that it gives on the side, within a tolerance.
"""

import json
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from pipeline.agents.recagent.studies.registry import STUDIES
from pipeline.agents.viewers.distilled import ViewerFit
from pipeline.simulation.components import COMPONENTS, build
from pipeline.simulation.creators.choice import fit_genre_choice, real_observations
from pipeline.simulation.engine.phases import build_simulation
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.rules import PaperRules
from pipeline.simulation.rankers.baselines import RandomRanker
from pipeline.simulation.setup import Setup
from pipeline.simulation.viewers.features import FEATURES
from pipeline.world.fitted.fit import FITTED_WORLD_VERSION
from pipeline.world.uploads.model import UPLOAD_MODEL_VERSION
from tests.agents.minds import Script, act, setup_for
from tests.past_tests import logs
from tests.simulation import planted
from tests.simulation.worlds import GENRES, sample

FILE = Path(__file__).with_suffix(".json")
BUILT_IN = {
    f"{role}.{name}": component
    for role, named in (COMPONENTS | {"study": STUDIES}).items()
    for name, component in named.items()
}

_BUSY = {"median_rate": 0.9, "steps": 14, "creators": 16}  # so that rare choices are made too
_AGENTS = {"viewer": ("recagent", {"agents": 4, "pages": 2})}
# A component runs once at its defaults, or else once in each of these scenes, to reach its code.
_SCENES = {
    "creator.creagent": [{}, {"creator": ("creagent", {"memory": True, "planning": True})}],
    "creator.cfd": [{}, {"creator": ("cfd", {"paper_form": True})}],
    "creator.lbr": [{}, {"creator": ("lbr", {"paper_form": True})}],
    "viewer.calibrated": [
        {},
        {"viewer": ("calibrated", {"drift": 0.2, "influence": 0.3, "patience": 2})},
    ],
    "viewer.recagent": [_AGENTS],
    "information.audience": [{"creator": "bandit"}],
    "information.none": [{"creator": "bandit"}],
    "ranker.mf": [{}, {"ranker": ("mf", {"cold_start": True})}],
    "ranker.din": [{"ranker": ("din", {"first_epochs": 2})}],
    "ranker.dcn": [{"ranker": ("dcn", {"first_epochs": 2})}],
    "study.diffusion": [_AGENTS | {"study_options": {"premiere_step": 3}}],
}


class _Embedder:
    """Unlike counts of words, its cosines do not tie, so rounding decides nothing."""

    def embed(self, texts):
        sums = np.array([sum(map(_vector, ["", *text.split()])) for text in texts]).reshape(-1, 32)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@cache
def _vector(word):
    return np.random.default_rng(crc32(word.encode())).normal(size=32)


class _Shadow(RandomRanker):
    """Ranks at random, and keeps a weighted mean of what `ranker` would have scored."""

    def __init__(self, ranker):
        self.ranker, self.means = ranker, []

    def fit(self, feedback, catalog, rng):
        self.ranker.fit(feedback, catalog, rng)

    def observe(self, feedback, catalog):
        if hasattr(self.ranker, "observe"):
            self.ranker.observe(feedback, catalog)

    def score(self, viewers, items, catalog, rng):
        scores = self.ranker.score(viewers, items, catalog, np.random.default_rng(0))
        weights = np.random.default_rng(1).normal(size=scores.shape)
        self.means.append(round(float((scores * weights).sum() / scores.size**0.5), 6))
        return super().score(viewers, items, catalog, rng)


@cache
def _sample():
    """Its creators stray often, so that policies differ in what they make of their histories."""
    plain, rng = sample(), np.random.default_rng(0)
    count = len(plain.items)
    genres = np.where(rng.random(count) < 0.5, plain.item_genres, rng.integers(4, size=count))
    items = [replace(item, genre=GENRES[g]) for item, g in zip(plain.items, genres, strict=True)]
    return replace(plain, items=tuple(items), item_genres=genres)


@cache
def _distilled():
    viewer = ViewerFit(tuple(np.linspace(0.1, 0.5, len(FEATURES))), -1.5, -0.1, 0.1)
    creator = fit_genre_choice(real_observations(_sample()))
    creator = replace(creator, weights=tuple(weight / 4 for weight in creator.weights))
    return {"creator": asdict(creator), "viewer": asdict(viewer)}


def result(owner):
    if owner == "ranker.logged":
        return _logged()
    role, name = owner.split(".")
    usual = _AGENTS if role == "study" and BUILT_IN[owner].needs_llm else {}
    scenes = _SCENES.get(owner, [usual])
    return [number for scene in scenes for number in _play(role, {role: name} | scene)]


def _play(role, scene):
    study, options = scene.pop("study", None), scene.pop("study_options", None)
    rules = {"steps": 8, "warmup_steps": 1, "viewers": 40} | scene.pop("rules", {})
    setting = World.draw(_sample(), PaperRules(**rules | (_BUSY if role == "creator" else {})))
    setup = setup_for(setting, Script(), distilled=_distilled())
    setup, phase = replace(setup, embedding_model=_Embedder()), act(setting, **scene)
    if role == "ranker":
        shadow = _Shadow(build(role, *phase.chosen[role], setup))
        aside = build_simulation(
            [act(setting)], setup, {}, substitute=lambda agents: replace(agents, ranker=shadow)
        )
        list(aside)
        return shadow.means
    return [_digest(list(build_simulation([phase], setup, {}, study, options)))]


def _logged():
    """It exists only in a world with a log. Its weights are given, as a fit ends where it may."""
    world = logs.world(logs.ground(), seed=0)
    weights = np.random.default_rng(0).normal(size=len(world.data.log.policies["0"]))
    data = replace(world.data, log=replace(world.data.log, policies={"0": weights}))
    shadow = _Shadow(build("ranker", "logged", {}, Setup(replace(world, data=data), 0)))
    shadow.score(
        np.arange(20), np.flatnonzero(data.item_days > -20), data.catalog, np.random.default_rng(0)
    )
    return shadow.means


def _digest(steps):
    """Of all that is not a float."""
    seen = [
        (
            [(made.creation.genre, made.creation.title) for made in step.decisions],
            [getattr(step.impressions, name).tolist() for name in ("viewers", "items", "actions")],
            {
                table: [[v for v in row.values() if type(v) in (str, int, bool)] for row in rows]
                for table, rows in step.entries.items()
            },
        )
        for step in steps
    ]
    return f"{crc32(json.dumps(seen, sort_keys=True).encode()):08x}"


def fitted_world():
    """Its versions, and a run that is ranked at random after a burn-in under the oracle."""
    rules = {"steps": 8, "viewers": 40, "reward_response": 2, "viewer_response": 2}
    today = planted.scenario(rules, ranker="oracle")
    own = planted.scenario(rules, ranker="random")
    steps = list(planted.simulation(planted.small(), own, today=today))
    return {"version": [FITTED_WORLD_VERSION, UPLOAD_MODEL_VERSION], "result": _digest(steps)}


def read():
    return json.loads(FILE.read_text())


if __name__ == "__main__":
    pins = read()
    for owner, component in BUILT_IN.items():
        if pins.get(owner, {}).get("version") != component.version:
            pins[owner] = {"version": component.version, "result": result(owner)}
    if pins.get("world.fitted", {}).get("version") != (now := fitted_world())["version"]:
        pins["world.fitted"] = now
    owners = sorted([*BUILT_IN, "world.fitted"])
    lines = [f"  {json.dumps(owner)}: {json.dumps(pins[owner])}" for owner in owners]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
