"""The twin test: does creatorsim predict what a ranking change does to a platform of known truth?

    python -m tests.benchmarks.twin --cache DIR [--platforms plain ...] [--changes fresher ...]
        [--evidence log comments] [--seeds N] [--long-run | --held-out] [--truth-only] [--csv FILE]

The platforms of tests/twin share no code with creatorsim, which gets only their files and rankers.
With --long-run they have creators and viewers that respond, and it is also told those responses.
With --hides logger the baseline is `logged`; with --hides changes each is given by `from_test`.

Signs and nearness (within a third, or 4 points) are scored on true effects of 3% or more, and
coverage on all. No loser should be shipped. Winners shipped shows what wide intervals cost.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from tests.twin.platforms import DEVELOPMENT, HELD_OUT, LONG_RUN
from tests.twin.policies import CHANGES
from tests.twin.scoring import predict, scores
from tests.twin.truth import Twin


def print_rows(rows):
    print(f"\n{rows['platform'].iloc[0]}, from its {rows['evidence'].iloc[0]}")
    print(f"{'change':18}{'period':7}{'metric':13}{'true, %':>13}{'predicted, %':>27}")
    for row in rows.sort_values("metric", kind="stable").itertuples():
        misses = {
            "wrong sign": row.is_large and not row.has_sign,
            "far": not row.is_near,
            "not covered": not row.is_covered,
            "SHIPS A LOSER": row.loses and row.verdict == "ship",
        }
        print(
            f"{row.change:18}{row.period:7}{row.metric:13}"
            f"{100 * row.true:+8.1f} ±{100 * row.error:3.1f}"
            f"{100 * row.predicted:+10.1f} [{100 * row.low:+6.1f}, {100 * row.high:+6.1f}]",
            f"{row.verdict:5}",
            ", ".join(name for name, is_missed in misses.items() if is_missed),
            flush=True,
        )


def print_scores(rows):
    table = {
        key: {name: f"{count} of {total}" for name, (count, total) in scores(part).items()}
        | {"median miss": f"{100 * (part['predicted'] - part['true']).abs().median():.1f}"}
        | {"median width": f"{100 * (part['high'] - part['low']).median():.1f}"}
        for key, part in rows.groupby(["evidence", "metric"])
    }
    print("\n" + pd.DataFrame(table).T.to_string())


def arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--cache", type=Path, required=True, help="keeps the files and truths")
    parser.add_argument("--work", type=Path, help="keeps creatorsim's folders")
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--long-run", action="store_true")
    group.add_argument("--held-out", action="store_true", help="for a final measurement only")
    parser.add_argument("--platforms", nargs="+")
    parser.add_argument("--changes", nargs="+", choices=CHANGES)
    parser.add_argument("--evidence", nargs="+", choices=("log", "comments"))
    parser.add_argument("--hides", choices=("logger", "changes"), default="")
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--truth-only", action="store_true", help="does not run creatorsim")
    parser.add_argument("--csv", type=Path, help="gets every row")
    given = parser.parse_args()
    known = LONG_RUN if given.long_run else HELD_OUT if given.held_out else DEVELOPMENT
    given.platforms = given.platforms or list(known)
    if unknown := set(given.platforms) - set(known):
        parser.error(f"{', '.join(sorted(unknown))}: the platforms are {', '.join(known)}")
    return given


def main():
    given, parts = arguments(), []
    overrides = {"simulation": {"seeds": given.seeds}, "execution": {"workers": given.workers}}
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.platforms:
            twin = Twin(name, given.cache)
            changes = given.changes or twin.changes
            if given.truth_only:
                for key, (change, error) in sorted(twin.truth(changes).items()):
                    print(name, *key, f"{change:+.1%} ±{100 * error:.1f}", flush=True)
                continue
            for evidence in twin.evidence:
                if evidence in (given.evidence or twin.evidence):
                    folder = Path(given.work or scratch) / f"{name}-{evidence}{given.hides}"
                    parts.append(predict(twin, evidence, changes, folder, given.hides, **overrides))
                    print_rows(parts[-1])
    if parts:
        print_scores(rows := pd.concat(parts))
        if given.csv:
            rows.to_csv(given.csv, index=False)


if __name__ == "__main__":
    main()
