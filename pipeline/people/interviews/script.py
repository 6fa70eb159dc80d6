"""An interview's script."""

from collections import Counter
from pathlib import Path

from pydantic import Field, ValidationError, field_validator

from pipeline.errors import InputError
from pipeline.settings.files import read_toml
from pipeline.settings.options import Options

VIEWING_HABITS = Path(__file__).parent / "scripts" / "viewing-habits.toml"


class Question(Options):
    id: str = Field(pattern=r"\S", description="Names the question in the transcript.")
    text: str = Field(pattern=r"\S", description="The question, as it is asked.")
    follow_ups: int = Field(0, ge=0, description="The most follow-ups that the LLM may ask.")


class Script(Options):
    questions: list[Question] = Field(min_length=1, description="Each is one question, in order.")

    @field_validator("questions")
    @classmethod
    def _refuse_repeated_ids(cls, questions: list[Question]) -> list[Question]:
        for name, count in Counter(question.id for question in questions).items():
            if count > 1:
                raise ValueError(f"{count} of them have the id '{name}'")
        return questions


def load_script(path: Path) -> Script:
    try:
        return Script.model_validate(read_toml(path, "script"))
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(p + 1) if isinstance(p, int) else p for p in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(
            f"{path}: {place or 'at the top'}: {problem.rstrip('.')}. A script has a [[questions]] "
            "table for each question, with id, text and follow_ups."
        ) from None
