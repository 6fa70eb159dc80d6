"""The gate after profiling."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, equal, some_rows, validate, within, zero
from pipeline.profiles.deriving import MAX_COPIED_SHARE, copied_share

_TEXTS = ["social_identity", "intrinsic_motivation"]
_TRY_ANOTHER = "Set a stronger [llm] model, or another temperature."


def check_profiles(profiles: pd.DataFrame, creators: int, max_fallback_share: float) -> list[Check]:
    """`profiles` holds the rows of profiles.by_model, each with the prompt that it came from."""
    texts = profiles[_TEXTS].fillna("")
    rows = profiles.assign(
        is_empty=(texts.map(str.strip) == "").any(axis=1).astype(int),
        copied=[
            max(copied_share(text, prompt) for text in pair)
            for pair, prompt in zip(texts.to_numpy(), profiles["prompt"], strict=True)
        ],
    )
    by_model = pd.DataFrame(
        _summary(str(model), group, creators) for model, group in rows.groupby("requested_model")
    )
    return validate(
        rows,
        Rule("there are profiles", some_rows(), "No profile was made.", REBUILD),
        Rule(
            "no profile is empty",
            zero("is_empty"),
            "The profile of {creator_id} is empty.",
            _TRY_ANOTHER,
        ),
        Rule(
            "no profile is copied from its prompt",
            within("copied", high=MAX_COPIED_SHARE),
            "{copied:.0%} of the profile of {creator_id} is copied from the prompt.",
            _TRY_ANOTHER,
        ),
    ) + validate(
        by_model,
        Rule(
            "every creator has one profile",
            equal("profiled_once", "creators"),
            "{profiled_once} of {creators} creators have exactly one profile from {model}.",
            REBUILD,
        ),
        Rule(
            "few profiles are fallbacks",
            within("fallback_share", high=max_fallback_share),
            "{model} gave no valid profile for {fallbacks} of {asked} creators ({reason}).",
            f"Set a stronger [llm] model, or raise [gates] max_fallback_share "
            f"({max_fallback_share}). Valid replies are cached.",
        ),
        Rule(
            "profiles differ from each other",
            within("likeness", high=0.8),
            "Profiles from {model} are much alike (mean cosine {likeness:.2f} between pairs).",
            "Creators will behave alike; a stronger model tells them apart.",
            "warning",
        ),
    )


def check_extra_profiles(
    viewers: Sequence[Mapping[str, Any]],
    notes: Sequence[Mapping[str, Any]],
    max_fallback_share: float,
) -> list[Check]:
    """From the rows of profiles.viewers and profiles.expert_notes, which are mostly empty."""
    asked = [{**row, "what": "viewers' profiles", "agent_id": row["user_id"]} for row in viewers]
    asked += [{**row, "what": "experts' notes"} for row in notes]
    if not asked:
        return []
    keys = ["what", "requested_model"]
    reasons = (
        pd.DataFrame(asked).drop_duplicates([*keys, "agent_id"]).groupby(keys)["fallback_reason"]
    )
    return validate(
        pd.DataFrame(
            {"share": reasons.count() / reasons.size(), "reason": reasons.first()}
        ).reset_index(),
        Rule(
            "few viewers' profiles and notes are fallbacks",
            within("share", high=max_fallback_share),
            "{requested_model} gave no valid reply for {share:.0%} of the {what} ({reason}).",
            "Set a stronger [llm] model, or raise [gates] max_fallback_share "
            f"({max_fallback_share}).",
        ),
    )


def _summary(model: str, rows: pd.DataFrame, creators: int) -> dict[str, object]:
    asked = rows[rows["written_by"] != "statistics"]
    fallbacks = asked[asked["written_by"] == "fallback"]
    written = asked.loc[asked["written_by"] == "llm", _TEXTS].fillna("")
    return {
        "model": model,
        "creators": creators,
        "profiled_once": int((rows["creator_id"].value_counts() == 1).sum()),
        "asked": len(asked),
        "fallbacks": len(fallbacks),
        "fallback_share": len(fallbacks) / max(len(asked), 1),
        "reason": next(iter(fallbacks["fallback_reason"].mode()), None),
        "likeness": _likeness([" ".join(pair) for pair in written.to_numpy()]),
    }


def _likeness(texts: list[str]) -> float:
    """The mean cosine between pairs of texts, over the words that they hold."""
    if len(texts) < 2:
        return 0.0
    from sklearn.feature_extraction.text import HashingVectorizer  # slow to import

    vectors = HashingVectorizer(binary=True, alternate_sign=False).transform(texts)
    all_pairs = np.square(vectors.sum(axis=0)).sum()
    with_itself = vectors.multiply(vectors).sum()
    return float((all_pairs - with_itself) / (len(texts) * (len(texts) - 1)))
