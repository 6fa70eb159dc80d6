"""Each creator's social identity and intrinsic motivation, from its real record."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pipeline.agents.language import Blank, Form, LanguageModel, NoAnswer
from pipeline.agents.prompts import profiles as prompts
from pipeline.agents.prompts.formats import (
    GENRE_LENGTH,
    PASSAGE_LENGTH,
    TITLE_LENGTH,
    plain,
    quoted,
)
from pipeline.simulation.creators.protocol import OwnItem

MAX_COPIED_SHARE = 0.6
_COPIED_RUN = 5  # words; shorter runs, such as a genre's name, are shared by honest text too
_SEED = 0  # fixed, so that the cache spares every creator whose evidence has not changed


@dataclass(frozen=True)
class CreatorEvidence:
    creator_id: str
    subscribers: int | None
    mean_views: float | None
    items_per_day: float
    genre_shares: tuple[tuple[str, float], ...]  # largest first
    recent_items: tuple[OwnItem, ...]  # newest first
    recent_replies: tuple[str, ...]  # newest first


@dataclass(frozen=True)
class DerivedProfile:
    creator_id: str
    social_identity: str
    intrinsic_motivation: str
    motivation: Literal["profit", "sharing"] | None
    written_by: Literal["llm", "statistics", "fallback"]
    fallback_reason: str | None
    prompt: str  # what the model that wrote it was shown; empty for statistics and fallbacks


def derive_profiles(
    evidence: Sequence[CreatorEvidence], model: LanguageModel | None
) -> list[DerivedProfile]:
    """One profile per creator, in order. Without a model they hold statistics only."""
    if model is None:
        return [_from_statistics(creator) for creator in evidence]
    answers = model.fill([form for creator in evidence for form in _forms(creator)])
    return [
        _from_answers(creator, identity, motivation)
        for creator, identity, motivation in zip(evidence, answers[::2], answers[1::2], strict=True)
    ]


def copied_share(text: str, prompt: str) -> float:
    """The share of the text's words that lie in a run of five that the prompt also has."""
    words, source = _words(text), _words(prompt)
    if not words:
        return 0.0
    run = min(_COPIED_RUN, len(words))
    known = {tuple(source[start : start + run]) for start in range(len(source) - run + 1)}
    copied = {
        index
        for start in range(len(words) - run + 1)
        if tuple(words[start : start + run]) in known
        for index in range(start, start + run)
    }
    return len(copied) / len(words)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _forms(creator: CreatorEvidence) -> list[Form]:
    shown = _all_shown(creator)

    def form(purpose: str, prompt: str, *blanks: Blank) -> Form:
        def fault(values: Mapping[str, str]) -> str | None:
            is_copied = copied_share(values[purpose], shown) > MAX_COPIED_SHARE
            return prompts.COPIED.format(name=purpose) if is_copied else None

        return Form(
            purpose=purpose,
            subject=creator.creator_id,
            system=prompts.SYSTEM,
            prompt=prompt,
            seed=_SEED,
            blanks=blanks,
            fault=fault,
        )

    return [
        form(prompts.IDENTITY.name, _identity_prompt(creator), prompts.IDENTITY),
        form(prompts.REASON.name, _motivation_prompt(creator), prompts.MOTIVATION, prompts.REASON),
    ]


def _all_shown(creator: CreatorEvidence) -> str:
    """The motivation prompt holds the identity prompt, so this covers both forms."""
    questions = (blank.question for blank in (prompts.IDENTITY, prompts.MOTIVATION, prompts.REASON))
    return "\n".join([prompts.SYSTEM, _motivation_prompt(creator), *questions])


def _identity_prompt(creator: CreatorEvidence) -> str:
    items = (
        (prompts.DESCRIBED_ITEM if item.description.strip() else prompts.ITEM).format(
            title=quoted(item.title, TITLE_LENGTH),
            genre=plain(item.genre, GENRE_LENGTH),
            description=quoted(item.description, PASSAGE_LENGTH),
        )
        for item in creator.recent_items
    )
    return prompts.EVIDENCE.format(
        rate=_rate(creator), genres=_genres(creator), items="\n".join(items)
    )


def _motivation_prompt(creator: CreatorEvidence) -> str:
    replies = "\n".join(f"- {quoted(reply, PASSAGE_LENGTH)}" for reply in creator.recent_replies)
    parts = [
        _identity_prompt(creator),
        _audience(creator),
        replies and prompts.REPLIES.format(replies=replies),
    ]
    return "\n".join(part for part in parts if part)


def _rate(creator: CreatorEvidence) -> str:
    """In the shortest period that has an item: small models misread 0.03 a day."""
    periods = {"day": 1, "week": 7, "month": 30, "year": 365}
    rate = creator.items_per_day
    period = next((name for name, days in periods.items() if rate * days >= 1), "year")
    count = max(1, round(rate * periods[period]))
    return prompts.RATE.format(
        count=count, videos="videos" if count > 1 else "video", period=period
    )


def _genres(creator: CreatorEvidence) -> str:
    return ", ".join(
        prompts.GENRE_SHARE.format(genre=plain(genre, GENRE_LENGTH), share=share)
        for genre, share in creator.genre_shares[: prompts.GENRES_SHOWN]
    )


def _audience(creator: CreatorEvidence) -> str:
    counts = {prompts.SUBSCRIBERS: creator.subscribers, prompts.MEAN_VIEWS: creator.mean_views}
    return " ".join(text.format(count=count) for text, count in counts.items() if count is not None)


def _from_answers(
    creator: CreatorEvidence,
    identity: dict[str, str] | NoAnswer,
    motivation: dict[str, str] | NoAnswer,
) -> DerivedProfile:
    if isinstance(identity, NoAnswer):
        return _from_statistics(creator, identity)
    if isinstance(motivation, NoAnswer):
        return _from_statistics(creator, motivation)
    return DerivedProfile(
        creator_id=creator.creator_id,
        social_identity=identity[prompts.IDENTITY.name],
        intrinsic_motivation=prompts.MOTIVATION_TEXT.format_map(motivation),
        motivation="profit" if motivation[prompts.MOTIVATION.name] == "profit" else "sharing",
        written_by="llm",
        fallback_reason=None,
        prompt=_all_shown(creator),
    )


def _from_statistics(creator: CreatorEvidence, failure: NoAnswer | None = None) -> DerivedProfile:
    identity = prompts.STATISTICS_IDENTITY.format(genres=_genres(creator), rate=_rate(creator))
    motivation = prompts.STATISTICS_MOTIVATION.format(audience=_audience(creator))
    return DerivedProfile(
        creator_id=creator.creator_id,
        social_identity=identity,
        intrinsic_motivation=motivation.strip(),
        motivation=None,
        written_by="fallback" if failure else "statistics",
        fallback_reason=failure.reason if failure else None,
        prompt="",
    )
