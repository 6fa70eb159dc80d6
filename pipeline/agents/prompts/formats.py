"""How data is set in a prompt, and how the shape of a reply is asked for."""

import re

TITLE_LENGTH = 70
GENRE_LENGTH = 40
PASSAGE_LENGTH = 120
PROFILE_LENGTH = 400

JSON_REQUEST = "{prompt}\n\nReply with only a JSON object with these keys:\n{keys}"
JSON_TEXT_KEY = '"{name}": {question} At most {max_words} words.'
JSON_OPTION_KEY = '"{name}": {question} One of {options}.'
REPAIR = "That reply cannot be used: {fault}. Reply again, with only the JSON object."
NO_REPLY = "(nothing)"

# The embedded model is asked for one blank at a time, in plain words.
PLAIN_OPTIONS = "Answer with one of: {options}."
PLAIN_BLANK = "Give the {name}."


def plain(text: str, length: int) -> str:
    """One bounded line that cannot close a quotation, or spell a chat template's markers."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff<>]", " ", text[: 4 * length])
    text = " ".join(text.replace('"', "'").replace("[", "(").replace("]", ")").split())
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "..."


def quoted(text: str, length: int) -> str:
    return f'"{plain(text, length)}"'
