"""The gate on each simulation run's files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.gates.check import Check
from pipeline.gates.rules import Rule, equal, validate_rows, within, zero
from pipeline.simulation.creators.protocol import FALLBACK
from pipeline.simulation.platform.cohort import World

_BATCH = 100_000
_FAULT = "This is a fault in the engine or in a component; please report it."


def check_runs(runs: Sequence[tuple[Path, World]], max_fallback_share: float) -> list[list[Check]]:
    advice = (
        "See ops.llm_calls. Set a stronger model, or raise [gates] max_fallback_share "
        f"({max_fallback_share})."
    )
    return validate_rows(
        pd.DataFrame([_measure(folder, world) for folder, world in runs]),
        Rule(
            "every step is there once",
            zero("wrong_steps"),
            "{wrong_steps} steps are missing or repeated.",
            _FAULT,
        ),
        Rule(
            "every impression was written",
            equal("impressions", "impressions_counted"),
            "{impressions} impressions were written, but the steps count {impressions_counted}.",
            _FAULT,
        ),
        Rule(
            "every item made has one decision",
            zero("unmatched_items"),
            "{unmatched_items} items lack a decision, or decisions an item.",
            _FAULT,
        ),
        Rule(
            "only items in the pool are shown",
            zero("outside_pool"),
            "{outside_pool} impressions are of unknown, expired or future items.",
            _FAULT,
        ),
        Rule(
            "no viewer is shown an item twice",
            zero("repeats"),
            "{repeats} impressions repeat an item to the same viewer.",
            _FAULT,
        ),
        Rule(
            "few decisions are fallbacks",
            within("fallback_share", high=max_fallback_share),
            "The model gave no valid reply for {fallback_share:.0%} of items ({reason}).",
            advice,
        ),
        Rule(
            "few slates are fallbacks",
            within("slate_fallback_share", high=max_fallback_share),
            "The model gave no valid reply for {slate_fallback_share:.0%} of slates "
            "({slate_reason}).",
            advice,
        ),
        Rule(
            "few requests are fallbacks",
            within("request_fallback_share", high=max_fallback_share),
            "The model gave no valid reply to {request_fallback_share:.0%} of requests, most of "
            "them for {purpose}.",
            advice,
        ),
        Rule(
            "viewers see at most half of the pool",
            within("seen_share", high=0.5),
            "The mean viewer was shown {seen_share:.0%} of all items, so ranking matters little.",
            "Simulate more creators, or in the paper world raise median_rate.",
            "warning",
        ),
    )


def _measure(folder: Path, world: World) -> dict[str, object]:
    def read(name: str, *columns: str) -> pd.DataFrame:
        frame: pd.DataFrame = pq.ParquetFile(folder / f"{name}.parquet").read(columns).to_pandas()
        return frame.reindex(columns=list(columns))  # an earlier release wrote fewer

    rules = world.rules
    steps = read(
        "steps",
        "step",
        "impressions",
        "active_viewers",
        "pool_size",
        "viewer_fallbacks",
        "viewer_fallback_reason",
        "model_requests",
    )
    items = read("items", "step", "item_id")
    decisions = read("decisions", "item_id", "decided_by", "written_by", "fallback_reason")
    unanswered = pd.Series([], dtype=str)
    if (folder / "fallbacks.parquet").exists():
        unanswered = read("fallbacks", "purpose")["purpose"]
    shown = _count_impressions(folder, items, rules.max_item_age)

    if world.repeats != "none":  # as on the platform that made the log
        shown["repeats"] = 0

    step_counts = steps["step"].value_counts().reindex(range(1, rules.steps + 1), fill_value=0)
    made = items.loc[items["step"] > 0, "item_id"].value_counts()
    offered = len(items) * len(world.viewers)
    if rules.world == "fitted":  # most old items are seldom on offer
        offered = int((steps["active_viewers"].astype("int64") * steps["pool_size"]).sum())
    fell_back = (decisions[["decided_by", "written_by"]] == FALLBACK).any(axis=1)
    return {
        "wrong_steps": int((step_counts != 1).sum()),
        **shown,
        "impressions_counted": int(steps["impressions"].sum()),
        "unmatched_items": int(made.ne(decisions["item_id"].value_counts(), fill_value=0).sum()),
        "fallback_share": int(fell_back.sum()) / max(len(decisions), 1),
        "reason": next(iter(decisions["fallback_reason"].mode()), None),
        "slate_fallback_share": steps["viewer_fallbacks"].sum()
        / max(steps["active_viewers"].sum(), 1),
        "slate_reason": next(iter(steps["viewer_fallback_reason"].mode()), None),
        "request_fallback_share": len(unanswered) / max(steps["model_requests"].sum(), 1),
        "purpose": next(iter(unanswered.mode()), None),
        "seen_share": shown["impressions"] / max(offered, 1),
    }


def _count_impressions(folder: Path, items: pd.DataFrame, max_item_age: int) -> Counter[str]:
    """Batch by batch, remembering only items still in the pool, so that memory stays level."""
    file = pq.ParquetFile(folder / "impressions.parquet", read_dictionary=["viewer_id", "item_id"])
    item_ids = pa.array(items["item_id"], pa.string())
    made_at = np.append(items["step"].to_numpy(float), np.nan)  # the last is for unknown items
    viewer_numbers: dict[str, int] = {}
    counts, pairs = Counter(impressions=0, outside_pool=0, repeats=0), np.zeros(0, np.int64)
    # Each batch sorts all that is remembered, which in a long pool is much of the run.
    last_step = max(int(items["step"].max()) if len(items) else 0, 1)
    remembered = file.metadata.num_rows * min(max_item_age / last_step, 1)
    for batch in file.iter_batches(
        max(_BATCH, int(remembered / 20)), columns=["step", "viewer_id", "item_id"]
    ):
        steps, viewers, shown = batch["step"].to_numpy(), batch["viewer_id"], batch["item_id"]
        names = viewers.dictionary.to_pylist()
        numbers = np.array([viewer_numbers.setdefault(name, len(viewer_numbers)) for name in names])
        known = pc.index_in(shown.dictionary, item_ids).fill_null(len(items)).to_numpy()
        item = known[shown.indices.to_numpy()]
        ages = steps - made_at[item]
        new = numbers[viewers.indices.to_numpy()] * len(made_at) + item
        pairs = np.sort(np.concatenate([pairs, new]))
        is_first = np.append(True, pairs[1:] != pairs[:-1])
        counts["impressions"] += len(batch)
        counts["outside_pool"] += int((~((ages >= 0) & (ages <= max_item_age))).sum())
        counts["repeats"] += int((~is_first).sum())
        pairs = pairs[is_first & (made_at[pairs % len(made_at)] + max_item_age >= steps[-1])]
    return counts
