"""Can an LLM viewer tell which of two headlines got more clicks, beside ridge regression?

    python -m tests.benchmarks.headlines CSV CACHE [--model NAME] [--int8] [--pairs 100]

CSV has test, week, headline, impressions and clicks. Ridge is fitted on the earlier 70% of tests.
Each later test gives its best and its worst headline, since calls are few and close pairs are
mostly noise. The model sees both orders, and its chances are averaged. Replies are kept in CACHE.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline

from pipeline.agents.language import Choice, NoAnswer
from pipeline.agents.prompts import viewer as prompts
from pipeline.agents.prompts.formats import quoted
from pipeline.llm.client import open_model
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import CallStore

QUESTION = "Which of these two headlines would you click on?\nA: {}\nB: {}"
HEADLINE_LENGTH = 200


def later_tests(path):
    """Each with its headlines from worst to best, and what ridge expects of them."""
    rows = pd.read_csv(path)
    rows["rate"] = np.log((rows.clicks + 0.5) / rows.impressions)
    is_later = rows.week > rows.groupby("test").week.first().quantile(0.7)
    earlier, later = rows[~is_later], rows[is_later].sort_values("rate", kind="stable")
    ridge = make_pipeline(TfidfVectorizer(min_df=3), RidgeCV([1, 3, 10, 30], cv=5))
    ridge.fit(earlier.headline, earlier.rate - earlier.groupby("test").rate.transform("mean"))
    later = later.assign(ridge=ridge.predict(later.headline))
    tests = [test for _, test in later.groupby("test") if test.rate.nunique() > 1]
    return [tests[n] for n in np.random.default_rng(0).permutation(len(tests))]


def probabilities_of_the_best(model, tests):
    """A row for each test: with the best headline first, and with it second."""
    choices = [
        Choice(
            purpose="headline",
            subject="viewer",
            system=prompts.SYSTEM,
            prompt=QUESTION.format(
                *(quoted(test.headline.iloc[n], HEADLINE_LENGTH) for n in order)
            ),
            seed=0,
            options=("A", "B"),
            lead="I would click on headline",
            lead_asks=True,
        )
        for test in tests
        for order in ((-1, 0), (0, -1))
    ]
    firsts = [0.5 if isinstance(a, NoAnswer) else a[0] for a in model.choose(choices)]
    return np.abs(np.reshape(firsts, (-1, 2)) - [0, 1])


def hits(leads):
    """A tie counts half."""
    return (np.sign(np.round(leads, 9)) + 1) / 2


def interval(values):
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{np.mean(values):.3f} [{np.mean(values) - half:.3f}, {np.mean(values) + half:.3f}]"


def score(tests, probabilities):
    every = hits([b - a for test in tests for a, b in combinations(test.ridge, 2)])
    ridge = hits([test.ridge.iloc[-1] - test.ridge.iloc[0] for test in tests])
    model, asked = hits(probabilities.mean(axis=1) - 0.5), len(probabilities)
    print(f"Ridge, all {len(every)} later pairs: {every.mean():.3f}")
    print(f"Ridge, best against worst in all {len(tests)} tests: {interval(ridge)}")
    print(f"Ridge, on the {asked} asked: {interval(ridge[:asked])}")
    print(f"The model: {interval(model)}; less ridge: {interval(model - ridge[:asked])}")
    print(
        "  with the best first {:.3f}, second {:.3f}".format(
            *hits(probabilities - 0.5).mean(axis=0)
        )
    )
    print(f"  detectable at 80% power: {0.5 + 2.8 * 0.5 / asked**0.5:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--model", default="local/HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--int8", action="store_true")
    parser.add_argument("--pairs", type=int, default=100)
    given = parser.parse_args()
    llm, tests = LlmSettings(model=given.model, int8=given.int8), later_tests(given.csv)
    model = open_model(llm, CallStore(given.cache), invocation="headlines")
    score(tests, probabilities_of_the_best(model, tests[: given.pairs]))


if __name__ == "__main__":
    main()
