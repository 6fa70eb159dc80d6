"""Text that a tool saved as HTML, or as a list of runs, back to what its author wrote."""

import html
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest.values.literals import parse_literal
from pipeline.ingest.values.mentions import MASK

_MAY_BE_MARKED = r"<[a-zA-Z/]|&#?\w+;|^\s*[\[{]"

# Only what is surely HTML goes, so that "a < b", "<3" and "AT&T" stay. A parser would take them.
_ATTRIBUTES = r"""(?:\s+[\w:-]+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))?)*+\s*"""
_LINK = re.compile(rf"([@+]?)<a({_ATTRIBUTES})>((?:(?!</?a\b).)*+)</a>", re.IGNORECASE | re.DOTALL)
_TO_A_PERSON = re.compile(
    r"/channel/|/user/|youtube\.com/@|[\"']/@|profiles?\.google|\boid=|UC[\w-]{22}"
)
_BREAK = re.compile(r"<br\s*/?>|</p>\s*(?=<p\b)|</div>\s*(?=<div\b)", re.IGNORECASE)
_IMAGE = re.compile(rf"<img(?=\s+[\w:-]+=){_ATTRIBUTES}/?>", re.IGNORECASE)
_ALT = re.compile(r"""\balt=["']([^"']*)""")
_STYLES = "a|b|i|s|u|p|em|strong|del|strike|span|div|font|code|yt-[a-z-]+"
_STYLE = re.compile(rf"</?({_STYLES}){_ATTRIBUTES}>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")

_LISTS_OF_RUNS = ("takeoutSegments", "runs", "segments", "fragments")
_TEXTS_OF_A_RUN = ("text", "simpleText", "content")
_CHANNEL_ID = re.compile(r"UC[\w-]{22}")
_NAMES_A_PERSON = re.compile(r"(?i:mention|channel_?id)|browseId\W+UC|/channel/UC")


def without_markup(texts: pa.Array) -> pa.Array:
    marked = pc.match_substring_regex(texts, _MAY_BE_MARKED).fill_null(False)
    if not marked.true_count:
        return texts
    plain = [_from_runs(text) for text in texts.filter(marked).to_pylist()]
    return pc.replace_with_mask(texts, marked, pa.array(plain, pa.string()))


def from_html(markup: str) -> str:
    text = _BREAK.sub("\n", _LINK.sub(_link_text, markup))
    text = _IMAGE.sub(lambda image: "".join(_ALT.findall(image[0])), text)  # an emoji
    closed = {name.lower() for name in re.findall(r"</([\w-]+)>", text)}
    text = _STYLE.sub(lambda tag: "" if tag[1].lower() in closed or "=" in tag[0] else tag[0], text)
    return _ENTITY.sub(_character, text)


def _link_text(link: re.Match[str]) -> str:
    mark, attributes, text = link.groups()
    if mark == "@" or _TO_A_PERSON.search(attributes) or text.lstrip().startswith(("@", "+")):
        return MASK
    return mark + text


def _character(entity: re.Match[str]) -> str:
    character = html.unescape(entity[0])
    return character if len(character) <= 2 else entity[0]  # &notes; is no entity


def _from_runs(text: str) -> str:
    if not re.match(r"""\s*\[?\s*\{\s*["']""", text):
        return from_html(text)
    try:
        joined = "".join(_run_texts(parse_literal(f"[{text}]")))  # Takeout's stand bare
        return joined.encode(errors="replace").decode()
    except (TypeError, RecursionError):  # someone's own JSON, or runs that were cut short
        return _CHANNEL_ID.sub(MASK, text)


def _run_texts(run: Any) -> Iterator[str]:
    if isinstance(run, list):
        for each in run:
            yield from _run_texts(each)
    elif not isinstance(run, dict):
        raise TypeError
    elif key := next(filter(run.__contains__, _LISTS_OF_RUNS), None):
        yield from _run_texts(run[key])
    elif run.get("mention"):
        yield MASK
    elif key := next(filter(run.__contains__, _TEXTS_OF_A_RUN), None):
        rest = str({name: value for name, value in run.items() if name != key and value})
        # A run under "content" is the whole comment, with its mentions marked beside it.
        yield MASK if key == "text" and _NAMES_A_PERSON.search(rest) else run[key] or ""
    elif not run.keys() & {"emoji", "videoLink"}:
        raise TypeError
