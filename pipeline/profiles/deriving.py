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
from pipeline.agents.prompts.wording import OURS, Wording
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
    evidence: Sequence[CreatorEvidence], model: LanguageModel | None, wording: Wording = OURS
) -> list[DerivedProfile]:
    """One profile per creator, in order. Without a model they hold statistics only."""
    if model is None:
        return [_from_statistics(creator, wording) for creator in evidence]
    answers = model.fill([form for creator in evidence for form in _forms(creator, wording)])
    return [
        _from_answers(creator, identity, motivation, wording)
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


def _forms(creator: CreatorEvidence, wording: Wording) -> list[Form]:
    words = wording.profiles
    shown = _all_shown(creator, wording)

    def form(purpose: str, prompt: str, *blanks: Blank) -> Form:
        def fault(values: Mapping[str, str]) -> str | None:
            is_copied = copied_share(values[purpose], shown) > MAX_COPIED_SHARE
            return words.COPIED.format(name=purpose) if is_copied else None

        return Form(
            purpose=purpose,
            subject=creator.creator_id,
            system=words.SYSTEM,
            prompt=prompt,
            seed=_SEED,
            blanks=blanks,
            fault=fault,
        )

    return [
        form(prompts.IDENTITY.name, _identity_prompt(creator, wording), words.IDENTITY),
        form(
            prompts.REASON.name,
            _motivation_prompt(creator, wording),
            words.MOTIVATION,
            words.REASON,
        ),
    ]


def _all_shown(creator: CreatorEvidence, wording: Wording) -> str:
    """The motivation prompt holds the identity prompt, so this covers both forms."""
    words = wording.profiles
    questions = (
        blank.question
        for blank in (
            words.IDENTITY,
            words.MOTIVATION,
            words.REASON,
        )
    )
    return "\n".join([words.SYSTEM, _motivation_prompt(creator, wording), *questions])


def _identity_prompt(creator: CreatorEvidence, wording: Wording) -> str:
    words = wording.profiles
    items = (
        (words.DESCRIBED_ITEM if item.description.strip() else words.ITEM).format(
            title=quoted(item.title, TITLE_LENGTH),
            genre=plain(item.genre, GENRE_LENGTH),
            description=quoted(item.description, PASSAGE_LENGTH),
        )
        for item in creator.recent_items
    )
    return str(
        words.EVIDENCE.format(
            rate=_rate(creator, wording), genres=_genres(creator, wording), items="\n".join(items)
        )
    )


def _motivation_prompt(creator: CreatorEvidence, wording: Wording) -> str:
    replies = "\n".join(f"- {quoted(reply, PASSAGE_LENGTH)}" for reply in creator.recent_replies)
    parts = [
        _identity_prompt(creator, wording),
        _audience(creator, wording),
        replies and wording.profiles.REPLIES.format(replies=replies),
    ]
    return "\n".join(part for part in parts if part)


def _rate(creator: CreatorEvidence, wording: Wording) -> str:
    """In the shortest period that has an item: small models misread 0.03 a day."""
    periods = {"day": 1, "week": 7, "month": 30, "year": 365}
    rate = creator.items_per_day
    period = next((name for name, days in periods.items() if rate * days >= 1), "year")
    count = max(1, round(rate * periods[period]))
    return str(
        wording.profiles.RATE.format(
            count=count, videos="videos" if count > 1 else "video", period=period
        )
    )


def _genres(creator: CreatorEvidence, wording: Wording) -> str:
    return ", ".join(
        wording.profiles.GENRE_SHARE.format(genre=plain(genre, GENRE_LENGTH), share=share)
        for genre, share in creator.genre_shares[: prompts.GENRES_SHOWN]
    )


def _audience(creator: CreatorEvidence, wording: Wording) -> str:
    counts = {
        wording.profiles.SUBSCRIBERS: creator.subscribers,
        wording.profiles.MEAN_VIEWS: creator.mean_views,
    }
    return " ".join(text.format(count=count) for text, count in counts.items() if count is not None)


def _from_answers(
    creator: CreatorEvidence,
    identity: dict[str, str] | NoAnswer,
    motivation: dict[str, str] | NoAnswer,
    wording: Wording,
) -> DerivedProfile:
    if isinstance(identity, NoAnswer):
        return _from_statistics(creator, wording, identity)
    if isinstance(motivation, NoAnswer):
        return _from_statistics(creator, wording, motivation)
    return DerivedProfile(
        creator_id=creator.creator_id,
        social_identity=identity[prompts.IDENTITY.name],
        intrinsic_motivation=wording.profiles.MOTIVATION_TEXT.format_map(motivation),
        motivation="profit" if motivation[prompts.MOTIVATION.name] == "profit" else "sharing",
        written_by="llm",
        fallback_reason=None,
        prompt=_all_shown(creator, wording),
    )


def _from_statistics(
    creator: CreatorEvidence, wording: Wording, failure: NoAnswer | None = None
) -> DerivedProfile:
    identity = prompts.STATISTICS_IDENTITY.format(
        genres=_genres(creator, wording), rate=_rate(creator, wording)
    )
    motivation = prompts.STATISTICS_MOTIVATION.format(audience=_audience(creator, wording))
    return DerivedProfile(
        creator_id=creator.creator_id,
        social_identity=identity,
        intrinsic_motivation=motivation.strip(),
        motivation=None,
        written_by="fallback" if failure else "statistics",
        fallback_reason=failure.reason if failure else None,
        prompt="",
    )
