"""Has creatorsim predict a platform's changes from its files alone, and scores the predictions."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from pipeline.api import compare
from tests.twin.policies import CHANGES
from tests.twin.truth import WARMUP_DAYS

PRIMARY = "user_welfare"


def settings(twin, evidence, changes, hides=""):
    """The tables of creatorsim.toml. Of the truth, they hold only the responses.

    If it `hides` the "logger", the baseline is `logged`, and the logger is one more candidate. If
    it hides the "changes", each is known only by what a test of two weeks would truly show.
    """
    spec = twin.spec
    tables = {
        "llm": {"model": "none"},
        "simulation": {
            "warmup_steps": WARMUP_DAYS,
            "steps": WARMUP_DAYS + twin.days,
            # A log shows these. With comments, the team has to say them.
            **(
                {}
                if evidence == "log"
                else {"slate_size": spec.slate_size, "max_item_age": spec.max_item_age}
            ),
            "feed_share": 1.0,
            **asdict(spec.responses),
        },
        "decision": {"period": _decided_period(twin), "guardrails": {}},
    }
    if hides == "logger":
        tables["scenarios.imitation"] = {"creator": "history", "ranker": "logged"}
    for name in ("logger", *changes):
        if hides == "changes" and name != "logger":
            tables[f"past_tests.{name}"] = twin.short_test(name)
            tables[f"scenarios.{name}"] = {"from_test": name}
            continue
        options = {"warmup_steps": WARMUP_DAYS, **asdict(spec.logger)}
        scenario = {"creator": "history", "ranker": "twin_policies.plugin:Ranker"}
        if name != "logger":
            options["change"] = name
            if rerank := CHANGES[name](spec.logger).rerank:
                scenario["reranker"] = "twin_policies.plugin:Reranker"
                scenario["reranker_options"] = {"rerank": rerank}
        tables[f"scenarios.{name}"] = scenario | {"ranker_options": options}
    return tables


def write_folder(twin, evidence, changes, folder, hides=""):
    twin.export(evidence, folder / "raw")
    (package := folder / "twin_policies").mkdir(exist_ok=True)
    (package / "__init__.py").write_text("")
    for name in ("policies.py", "plugin.py"):
        shutil.copy2(Path(__file__).with_name(name), package)
    lines = []
    for name, table in settings(twin, evidence, changes, hides).items():
        lines += [f"[{name}]", *(f"{key} = {_toml(value)}" for key, value in table.items()), ""]
    (folder / "creatorsim.toml").write_text("\n".join(lines))


def predict(twin, evidence, changes, folder, hides="", **overrides):
    """A row for each change, period and metric, with the truth beside the prediction."""
    write_folder(twin, evidence, changes, folder, hides)
    results = compare(folder, **overrides)
    found = results.table("changes").set_index(["scenario", "period", "metric"])
    predicted = dict(
        zip(found.index, found[["change", "ci_low", "ci_high"]].to_numpy(), strict=True)
    )
    verdicts = results.decision.set_index("scenario")["verdict"]
    rows = []
    truth = twin.truth(changes)
    if hides == "logger":
        truth = {("logger", *key[1:]): (0.0, 0.0) for key in truth} | truth
    for key, effect in truth.items():
        if key not in predicted:
            raise RuntimeError(f"creatorsim gave no prediction of {key} in {folder}.")
        is_decided = key[1:] == (_decided_period(twin), PRIMARY)
        verdict = verdicts[key[0]] if is_decided else ""
        rows.append((twin.name, evidence, *key, *effect, *predicted[key], verdict))
    columns = "platform evidence change period metric true error predicted low high verdict"
    return judged(pd.DataFrame(rows, columns=columns.split()))


def judged(rows):
    true, predicted, margin = rows["true"], rows["predicted"], 1.96 * rows["error"]
    # The truth is an estimate too, so its own error is added to the interval's.
    low = predicted - np.hypot(predicted - rows["low"], margin)
    high = predicted + np.hypot(rows["high"] - predicted, margin)
    return rows.assign(
        is_large=true.abs() >= 0.03,
        has_sign=np.sign(true) == np.sign(predicted),
        is_near=(predicted - true).abs() <= np.maximum(true.abs() / 3, 0.04),
        is_covered=true.between(low, high),
        loses=true + margin < 0,
        wins=true - margin > 0,
    )


def scores(rows):
    """For each score, how many predictions count toward it, and of how many."""
    decided = rows[rows["verdict"] != ""]
    ships = decided["verdict"] == "ship"
    flags = {
        "right sign": rows["has_sign"][rows["is_large"]],
        "near": rows["is_near"][rows["is_large"]],
        "covered": rows["is_covered"],
        "losers shipped": ships[decided["loses"]],
        "winners shipped": ships[decided["wins"]],
    }
    return {name: (int(values.sum()), len(values)) for name, values in flags.items()}


def _decided_period(twin):
    return list(twin.periods)[-1]


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value)
