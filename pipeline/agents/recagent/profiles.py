"""Each viewer's interests, traits and role, from its real user's history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.agents.language import Blank, Form, LanguageModel, NoAnswer
from pipeline.agents.prompts import recagent as prompts
from pipeline.agents.prompts.formats import GENRE_LENGTH, TITLE_LENGTH, plain, quoted
from pipeline.agents.prompts.wording import OURS, Wording
from pipeline.simulation.arrays import Ints
from pipeline.simulation.creators.protocol import FALLBACK, LLM
from pipeline.simulation.platform.sample import Sample

_SEED = 0  # fixed, so that the cache spares every viewer whose history has not changed


@dataclass(frozen=True)
class ViewerProfile:
    user_id: str
    interests: str
    traits: str | None
    role: str | None
    written_by: str
    fallback_reason: str | None = None

    def description(self, wording: Wording) -> str:
        parts = [self.interests, self.traits, wording.recagent.ROLES.get(self.role or "")]
        return " ".join(filter(None, parts))


def derive_viewer_profiles(
    sample: Sample, users: Sequence[int], model: LanguageModel, wording: Wording = OURS
) -> list[ViewerProfile]:
    histories = [history_of(sample, user) for user in users]
    forms = [
        Form(
            purpose="viewer_profile",
            subject=sample.user_ids[user],
            system=wording.recagent.PROFILER,
            prompt=_evidence(sample, history, wording),
            seed=_SEED,
            blanks=_blanks(wording),
        )
        for user, history in zip(users, histories, strict=True)
    ]
    profiles = []
    for form, history, answer in zip(forms, histories, model.fill(forms), strict=True):
        if isinstance(answer, NoAnswer):
            counted = prompts.STATISTICS_INTERESTS.format(genres=_genres(sample, history, wording))
            profiles.append(
                ViewerProfile(form.subject, counted, None, None, FALLBACK, answer.reason)
            )
        else:
            interests, traits, role = (answer[blank.name] for blank in _blanks(wording))
            profiles.append(ViewerProfile(form.subject, interests, traits, role, LLM))
    return profiles


def history_of(sample: Sample, user: int) -> Ints:
    """Oldest first."""
    items: Ints = sample.interaction_items[sample.interaction_users == user]
    return items


def title_lines(sample: Sample, items: Ints, wording: Wording) -> list[str]:
    return [
        wording.recagent.TITLE.format(
            title=quoted(sample.items[item].title, TITLE_LENGTH),
            genre=plain(sample.items[item].genre, GENRE_LENGTH),
        )
        for item in items
    ]


def profile_line(name: str, description: str, wording: Wording) -> str:
    return str(
        wording.recagent.PROFILE.format(
            name=name, description=plain(description, prompts.DESCRIPTION_LENGTH)
        )
    )


def _evidence(sample: Sample, history: Ints, wording: Wording) -> str:
    return str(
        wording.recagent.HISTORY.format(
            items=len(history),
            creators=len(set(sample.item_creators[history])),
            genres=_genres(sample, history, wording),
            titles="\n".join(title_lines(sample, history[-prompts.TITLES_SHOWN :], wording)),
        )
    )


def _genres(sample: Sample, history: Ints, wording: Wording) -> str:
    counts = Counter(sample.items[item].genre for item in history)
    return ", ".join(
        wording.recagent.GENRE_SHARE.format(
            genre=plain(genre, GENRE_LENGTH), share=count / len(history)
        )
        for genre, count in counts.most_common(prompts.GENRES_SHOWN)
    )


def _blanks(wording: Wording) -> tuple[Blank, ...]:
    words = wording.recagent
    return words.INTERESTS, words.TRAITS, words.ROLE
