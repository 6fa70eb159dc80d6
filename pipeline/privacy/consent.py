"""What a person is told before an interview."""

from pipeline.ingest.interview_files import FOLDER
from pipeline.llm.settings import NO_MODEL, LlmSettings

_STATEMENT = """\
This interview is for a study of how well a computer model can stand in for one person.

- Stored: each question and your answer, as you typed it, under the id {id}, in the study's data \
folder (raw/{folder}/{id}.json). Whoever can open that folder can read it.
- {model}
- Afterwards: the study's team may give your transcript to a language model of their choice, which \
may be an online service. It writes notes about you, and predicts how you would answer and behave. \
That is stored too.
- Your choices: you may pass over any question, and stop at any time. An interview that you do not \
finish is kept, but not used. You may ask the team to delete your transcript and all that was made \
from it."""
_NO_MODEL = (
    "During the interview: no model sees your answers, so you get the script's questions only."
)
_MODEL = (
    "During the interview: the language model {model} reads your answers, to ask follow-ups and "
    "keep notes. {place} What it reads and writes is logged in the same folder."
)


def consent_statement(llm: LlmSettings, respondent_id: str) -> str:
    if llm.is_embedded:
        place = "It runs on this computer, and your answers are sent nowhere."
    elif llm.api_base:
        place = f"Your answers are sent to the server at {llm.api_base} for that."
    else:
        place = "Your answers are sent to that model's provider, whose own terms then apply."
    model = _NO_MODEL if llm.model == NO_MODEL else _MODEL.format(model=llm.model, place=place)
    return _STATEMENT.format(id=respondent_id, folder=FOLDER, model=model)
