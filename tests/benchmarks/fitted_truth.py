"""Can the fitted world find the truth? python -m tests.benchmarks.fitted_truth WHAT

recovery: do the fit's 95% intervals cover planted parameters?
null:     how often are identical scenarios called different, when their chance events are not paired?
cohorts:  does an interval from one set of cohorts cover the result on the others?
"""

import sys

import numpy as np
from scipy import stats
from scipy.special import logit
from threadpoolctl import threadpool_limits

from pipeline.world.fitted.measures import late_share, reward_spreads
from pipeline.world.fitted.titles import TitleEffect
from tests.simulation.planted import Planted, scenario, simulation, small, totals

TRIALS, SEEDS = 100, 3
TINY = {"steps": 20, "warmup_steps": 2, "viewers": 120}
QUICK_MF = {"dimensions": 8, "first_epochs": 3}


def recovery():
    found = {"between": [], "within": [], "late share": [], "no title effect": []}
    for seed in range(4 * TRIALS):
        rng = np.random.default_rng(seed)
        between, within, late = rng.uniform([0.4, 0.4, 0.1], [2.0, 1.4, 0.5])
        data, titles = Planted(150, 50, 400, between, within, late_share=late).make(seed)
        spreads, (share, error) = reward_spreads(data), late_share(data, 180)
        found["between"].append((np.log(spreads.between / between), spreads.between_error))
        found["within"].append((np.log(spreads.within / within), spreads.within_error))
        found["late share"].append((logit(share) - logit(late), error))
        effect = TitleEffect.fit(data.videos, titles)
        found["no title effect"].append((effect.slope, effect.error))
    for name, pairs in found.items():
        gaps, errors = np.array(pairs).T
        covered = (np.abs(gaps) <= 1.96 * errors).mean()
        print(f"{name}: covered in {covered:.1%} of {len(gaps)}, mean error {gaps.mean():+.3f}")
        print(f"  errors over their standard errors spread by {np.std(gaps / errors):.2f}")


def null():
    """One world a seed. The copy has other events."""
    own, differences = scenario(TINY, ranker_options=QUICK_MF), []
    for seed in range(TRIALS * SEEDS):
        ours, theirs = (
            totals(simulation(small(), own, seed, events=n), 2) for n in (seed + 10_000, seed)
        )
        differences.append([ours[key] - theirs[key] for key in ours])
    by_trial = np.reshape(differences, (TRIALS, SEEDS, -1))
    called = (stats.ttest_1samp(by_trial, 0, axis=1).pvalue < 0.05).sum(axis=0)
    overall = stats.ttest_1samp(differences, 0).pvalue
    for key, count, p in zip(ours, called, overall, strict=True):
        print(f"{key}: called different in {count} of {TRIALS}; over all seeds p = {p:.2f}")


def cohorts(sets=40):
    rules, differences = TINY | {"creators": 120}, []
    today = scenario(rules, ranker_options=QUICK_MF)
    candidate = scenario(rules, ranker_options=QUICK_MF, reranker="pmmf")
    for seed in range(sets * SEEDS):
        runs = (
            simulation(small(), candidate, seed, today),
            simulation(small(), today, seed),
        )
        ours, theirs = (totals(run, 2) for run in runs)
        differences.append(ours["watches"] - theirs["watches"])
    by_set, covered = np.reshape(differences, (sets, SEEDS)), 0
    for number, own in enumerate(by_set):
        low, high = stats.ttest_1samp(own, 0).confidence_interval()
        covered += low <= np.delete(by_set, number, axis=0).mean() <= high
    print(
        f"pmmf's change in watches, {by_set.mean():+.0f}: covered by {covered} of {sets} intervals"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        for name in sys.argv[1:]:
            {"recovery": recovery, "null": null, "cohorts": cohorts}[name]()
