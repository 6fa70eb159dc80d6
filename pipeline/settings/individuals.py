"""The `[panel]` and `[individuals]` tables. docs/individuals.md explains each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from pipeline.core.individuals.conditions import CONDITIONS, WITHOUT_LLM
from pipeline.core.options import Options, suggest
from pipeline.core.world.rules import CohortSize


def _questions(given: Any) -> Any:
    is_list = isinstance(given, list) and given and all(isinstance(name, str) for name in given)
    if given != "all" and not is_list and not (type(given) is int and given >= 1):
        raise ValueError('should be "all", a whole number from 1, or a list of questions')
    return given


class SourceSettings(Options):
    conditions: list[str] = Field(default_factory=list)
    # These two bound only what is put to the language model.
    people: CohortSize = "all"
    questions: Annotated[int | Literal["all"] | list[str], BeforeValidator(_questions)] = "all"

    @field_validator("conditions")
    @classmethod
    def _refuse_unknown_conditions(cls, given: list[str]) -> list[str]:
        for name in given:
            if name not in CONDITIONS:
                raise ValueError(
                    f"'{name}' is not a condition; {suggest(name, list(CONDITIONS))} There are: "
                    f"{', '.join(CONDITIONS)}"
                )
        return [name for name in CONDITIONS if name in given]

    @model_validator(mode="after")
    def _require_a_donor(self) -> Self:
        if self.people == 1 and "other_person" in self.conditions:
            raise ValueError("the condition other_person needs people = 2 or more")
        return self

    @property
    def llm_conditions(self) -> list[str]:
        return [name for name in self.conditions if name not in WITHOUT_LLM]


class PanelSettings(SourceSettings):
    conditions: list[str] = Field(default_factory=lambda: ["fitted", "majority"])
    demographics: list[str] = Field(default_factory=list)
    ignore: list[str] = Field(default_factory=list)
    waves: list[int | str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if "demographics" in self.conditions and not self.demographics:
            raise ValueError("the condition demographics needs their columns: demographics = [...]")
        if self.waves and not len(self.waves) == len(set(map(str, self.waves))) == 2:
            raise ValueError("waves should name two different waves, the earlier first")
        return self


class IndividualSettings(Options):
    viewers: SourceSettings = SourceSettings()
    creators: SourceSettings = SourceSettings()
    seed: int = Field(default=0, ge=0, le=2**31 - 1)
    folds: int = Field(default=5, ge=1)
    record_characters: int = Field(default=10_000, ge=1000)
    min_subgroup: int = Field(default=10, ge=2)

    @property
    def reads_youtube(self) -> bool:
        return bool(self.viewers.conditions or self.creators.conditions)
