"""Finds keys and passwords in a plug-in's options, to keep them out of what is stored or shown."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

MASK = "[redacted]"

_SHORTEST_IN_TEXT = 6  # a shorter value would match ordinary words
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:pass|pwd?|auth|authori[sz]ation|bearer|cookie|sig|signature|jwt|pat|creds?|key_id"
    r"|webhook(?:_url)?|(?:api|access|secret|private|auth)key"
    r"|\w*(?:password|passwd|passphrase|secret|token|credential)|key)s?(?:_value)?_?\d*$"
    r"|(?:^|_)(?:password|secret|api_key)_(?!\w*(?:env|var|file|path|name|header)$)"
)
_HARMLESS_NAME = re.compile(
    r"(?:sort|order|group|rank|cache|partition|primary|join|id|item|score|feature|result)_keys?$"
    r"|(?:pad|eos|bos|unk|sep|stop|max|min|new|num|n)_tokens?$"
)
# In each, the group `secret` is what goes.
_SECRET_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s/:@]*:(?!\d+(?:[/?#\s]|$))(?P<secret>[^\s'\"]+)@",  # a URL's password
        r"://(?P<secret>[^\s/:@'\"]+)@",  # a token in place of the user
        r"\b(?:Bearer|Basic|Token) +(?P<secret>(?=\S*[\d=_-])[\w.~+/=-]{8,})",
        r"\b(?P<secret>(?:sk-|hf_|gh[pos]_|github_pat_|xox[abp]-|AIza|AKIA|eyJ)[\w.-]{16,})",
        r"hooks\.slack\.com/(?P<secret>[\w/-]+)",
    )
]
# As in a query, a connection string, a header or a command line.
_ASSIGNMENT = re.compile(
    r"(?=(?<![\w-])(?P<name>[\w-]+)(?:[\"']? ?[=:] ?|(?<=[a-z]) )"
    r"(?P<value>\"[^\"]+\"|'[^']+'|(?:(?:Bearer|Basic|Token) )?[^\s&;,\"']+))"
)

_met: set[str] = set()  # in the settings that this process has read


def concealed(name: str, value: Any) -> Any:
    """Return an option's value as it may be published. A table or a list keeps its shape."""
    return _concealed(name, value, False, set())


def remember(options: dict[str, Any]) -> None:
    """From now on, `without_credentials` also finds these options' secrets in any message."""
    found: set[str] = set()
    _concealed("", options, False, found)
    forms = (form for each in found for form in (each, unquote(each), repr(each)[1:-1]))
    _met.update(form for form in forms if len(form) >= _SHORTEST_IN_TEXT)


def remembered() -> list[str]:
    return sorted(_met, key=len, reverse=True)


def without_credentials(message: str) -> str:
    for secret in remembered():
        message = message.replace(secret, MASK)
    return _masked(message, list(_by_shape(message)))


def is_secret_name(name: str) -> bool:
    words = re.sub(r"\W+|(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
    return bool(_SECRET_NAME.search(words)) and not _HARMLESS_NAME.search(words)


def _concealed(name: str, value: Any, is_secret: bool, found: set[str]) -> Any:
    is_secret = is_secret or is_secret_name(name)
    if isinstance(value, dict):
        return {key: _concealed(str(key), each, is_secret, found) for key, each in value.items()}
    if isinstance(value, list | tuple):
        # One entry may name the next, as in ["--token", "..."] or a header's pair.
        before = ["", *(each if isinstance(each, str) else "" for each in value)]
        names = [each if re.fullmatch(r"[\w-]+", each) else "" for each in before]
        return [
            _concealed(n, each, is_secret, found) for n, each in zip(names, value, strict=False)
        ]
    is_long_number = type(value) is int and len(str(value)) >= _SHORTEST_IN_TEXT
    if is_secret and value and (isinstance(value, str) or is_long_number):
        found.update([str(value), str(value).split(" ")[-1]])  # with no "Bearer" too
        return MASK
    if not isinstance(value, str):
        return value
    spans = [*_by_shape(value), *_by_name(value)]
    found.update(value[start:end] for start, end in spans)
    return _masked(value, spans)


def _by_shape(text: str) -> Iterator[tuple[int, int]]:
    return (found.span("secret") for shape in _SECRET_SHAPES for found in shape.finditer(text))


def _by_name(text: str) -> Iterator[tuple[int, int]]:
    for found in _ASSIGNMENT.finditer(text):
        is_prose = text[found.end("name") : found.start("value")] == " " and found["name"][0] != "-"
        if is_secret_name(found["name"]) and not is_prose:
            yield found.span("value")


def _masked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])
