"""The `[panel]` and `[individuals]` tables."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from pipeline.people.prediction.conditions import COMBINED_FROM, CONDITIONS, WITHOUT_LLM
from pipeline.people.prediction.scales import KEYS
from pipeline.settings.options import Options, suggest
from pipeline.simulation.platform.rules import CohortSize


def _questions(given: Any) -> Any:
    is_list = isinstance(given, list) and given and all(isinstance(name, str) for name in given)
    if given != "all" and not is_list and not (type(given) is int and given >= 1):
        raise ValueError('should be "all", a whole number from 1, or a list of questions')
    return given


class SourceSettings(Options):
    conditions: list[str] = Field(
        default_factory=list,
        description="The ways to predict answers. `majority` is scored whenever any is.",
    )
    people: CohortSize = Field(
        default="all", description="How many people the LLM is asked about, in a seeded order."
    )
    questions: Annotated[int | Literal["all"] | list[str], BeforeValidator(_questions)] = Field(
        default="all",
        description="How many questions the LLM is asked, or a list of their names. "
        "An experiment or a scale counts as one. New questions are always asked.",
    )
    half: Literal["development", "test"] | None = Field(
        default=None,
        description="Ask the LLM only about this fixed half of the people: try things on one half, "
        "and score once on the other.",
    )

    @field_validator("conditions")
    @classmethod
    def _refuse_unknown_conditions(cls, given: list[str]) -> list[str]:
        for name in given:
            if name not in CONDITIONS:
                raise ValueError(f"'{name}' is not a condition; {suggest(name, list(CONDITIONS))}")
        needed = COMBINED_FROM if "combined" in given else ()
        return [name for name in CONDITIONS if name in given or name in needed]

    @model_validator(mode="after")
    def _require_a_donor(self) -> Self:
        if self.people == 1 and "other_person" in self.conditions:
            raise ValueError("the condition other_person needs people = 2 or more")
        return self

    @property
    def llm_conditions(self) -> list[str]:
        return [name for name in self.conditions if name not in WITHOUT_LLM]


class PanelSettings(SourceSettings):
    conditions: list[str] = Field(
        default_factory=lambda: ["fitted", "majority"],
        description="The ways to predict answers. `majority` is scored whenever any is.",
    )
    demographics: list[str] = Field(
        default_factory=list,
        description="Columns that describe a person. They make the subgroups, and are not asked.",
    )
    ignore: list[str] = Field(
        default_factory=list, description="Columns that are not loaded, such as a name."
    )
    waves: list[int | str] = Field(
        default_factory=list,
        description="The one or two waves to use, earlier first. Unset, the earliest two.",
    )
    scoring_keys: dict[str, str] = Field(
        default_factory=dict,
        description="Shipped scoring keys, each with what precedes the item's number in its "
        'columns\' names, as in `{ bfi44 = "bfi_" }`.',
    )

    @field_validator("scoring_keys")
    @classmethod
    def _refuse_unknown_scoring_keys(cls, given: dict[str, str]) -> dict[str, str]:
        for name in given.keys() - KEYS.keys():
            raise ValueError(f"'{name}' is not a scoring key; {suggest(name, list(KEYS))}")
        return given

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if "demographics" in self.conditions and not self.demographics:
            raise ValueError("the condition demographics needs their columns: demographics = [...]")
        if not len(self.waves) == len(set(map(str, self.waves))) <= 2:
            raise ValueError("waves should name one wave or two different waves, the earlier first")
        return self


class IndividualSettings(Options):
    viewers: SourceSettings = Field(
        default=SourceSettings(),
        description="Scores agents for YouTube viewers. Off until it has `conditions`.",
    )
    creators: SourceSettings = Field(
        default=SourceSettings(),
        description="Scores agents for YouTube creators. Off until it has `conditions`.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        le=2**31 - 1,
        description="Decides who and what is asked, the folds and the resampling.",
    )
    folds: int = Field(
        default=5,
        ge=1,
        description="Notes, summaries and personas are written once for each fold of questions, "
        "without its answers. More folds cost more calls and leave less out.",
    )
    record_characters: int = Field(
        default=10_000,
        ge=1000,
        description="A longer record is cut to the lines nearest the question.",
    )
    min_subgroup: int = Field(
        default=10,
        ge=2,
        description="Smaller subgroups are left out of `eval.parity` and the report.",
    )

    @property
    def reads_youtube(self) -> bool:
        return bool(self.viewers.conditions or self.creators.conditions)
