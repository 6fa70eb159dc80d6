"""Tells a panel or its codebook by its header, given in lower case and without punctuation."""

from collections.abc import Sequence
from typing import Literal

SurveyKind = Literal["panel", "codebook"]

RESPONDENT, WAVE = "respondentid", "wave"

# Of several in one file, the first counts.
CODEBOOK_COLUMNS = {
    "question": "column columnname variable variablename var questionid item name question id",
    "wording": "wording questiontext text label question description",
    "options": "options answeroptions choices answers values",
    "group": "group questiongroup",
    "kind": "kind",
    "range": "range",
    "min": "min minimum low",
    "max": "max maximum high",
    "experiment": "experiment",
    "arm": "arm",
    "scale": "scale",
    "reversed": "reversed reverse isreversed reversescored reversecoded",
    "game": "game",
}
_OF_YOUTUBE = {"videoid", "channelid", "commentid"}


def survey_kind(names: Sequence[str]) -> SurveyKind | None:
    if RESPONDENT in names and WAVE in names and "videoid" not in names:
        return "panel"
    columns = codebook_columns(names)
    if "question" not in columns or len(columns) < 2 or {*_OF_YOUTUBE, RESPONDENT} & set(names):
        return None
    # Comments and channels may have an id, a name and a text too.
    is_plain = names[columns["question"]] not in ("id", "name", "item")
    return "codebook" if is_plain or {"wording", "options", "reversed"} & set(names) else None


def codebook_columns(names: Sequence[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for ours, spellings in CODEBOOK_COLUMNS.items():
        places = (names.index(name) for name in spellings.split() if name in names)
        if (place := next((at for at in places if at not in found.values()), None)) is not None:
            found[ours] = place
    return found
