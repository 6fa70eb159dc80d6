"""The values in a JSON file, one at a time: a list, one object, or one value after another."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import ijson

from pipeline.ingest import limits
from pipeline.ingest.rows import Unreadable

BROKEN = object()  # stands for a line that is not JSON

# Numbers stay as text, since they may be ids.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_WHOLE_LINE = re.compile(rb"^\{.*\}[ \t\r,]*$", re.MULTILINE)
_DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# What Python, JavaScript and people write, and ijson refuses: NaN, half an emoji, a last comma.
_NOT_STANDARD = {
    re.compile(rb'":(?<!\\":)\s*(?:NaN|-?Infinity)'): b'":null',
    re.compile(rb"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f].."): lambda m: m[1] or rb"\ufffd",
    re.compile(rb",(?=\s*\]\s*\Z)"): b"",
}


@dataclass(slots=True)
class Value:
    line: int
    content: Any


def is_lines(head: bytes) -> bool:
    """One value a line: only then is it known where the value after a broken one starts."""
    head = head.lstrip()
    return (
        head.startswith(b"{")
        and _WHOLE_LINE.search(head) is not None
        and not re.search(rb'\}\s?\{"', head.partition(b"\n")[0])
        and not re.match(rb"\{\s*[\r\n]|.*\[\s*[\r\n]", head)
    )


def line_values(blocks: Iterator[bytes]) -> Iterator[Value]:
    lines = (line for block in _cut_after(b"\n\r", blocks) for line in block.splitlines())
    for number, line in enumerate(lines, start=1):
        text = line.decode().strip("\ufeff, \t")
        try:
            contents = _DECODER.decode(f"[{text}]")
        except json.JSONDecodeError:
            contents = [BROKEN]
        except RecursionError:
            raise _too_deep(number) from None
        if text.count("{") + text.count("[") > limits.JSON_DEPTH and _is_too_deep(contents):
            raise _too_deep(number)
        yield from (Value(number, content) for content in contents)


def streamed_values(blocks: Iterator[bytes]) -> Iterator[Value]:
    """Elements of a top-level list count as values, so that a long list is never held whole."""
    builder, depth, start, is_in_list = ijson.ObjectBuilder(), 0, 0, False
    for line, offset, events in _events(blocks):
        for event, value in events:
            if depth == 0 and event == ("end_array" if is_in_list else "start_array"):
                is_in_list = not is_in_list
                continue
            builder.event(event, str(value) if event == "number" else value)
            depth += _DEPTH_CHANGES.get(event, 0)
            if depth == 0:
                yield Value(line, builder.value)
                builder, start = ijson.ObjectBuilder(), offset
            elif depth > limits.JSON_DEPTH:
                raise _too_deep(line)
        _check_size(offset - start)


def _events(blocks: Iterator[bytes]) -> Iterator[tuple[int, int, list[tuple[str, Any]]]]:
    """Line by line, since ijson's errors name no place. With the bytes read so far."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True, allow_comments=True)
    line, offset = 1, 0
    try:
        for block in _cut_after(b"}", blocks):
            for pattern, standard in _NOT_STANDARD.items():
                block = pattern.sub(standard, block)  # type: ignore[call-overload]
            for piece in block.splitlines(keepends=True):
                parser.send(piece)
                offset += len(piece)
                yield line, offset, events
                events.clear()
                line += piece.endswith((b"\n", b"\r"))
        parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        raise Unreadable(
            f"is JSON that is broken or cut short at line {line}. Correct it, or export it again."
        ) from error


def _cut_after(marks: bytes, blocks: Iterator[bytes]) -> Iterator[bytes]:
    waiting = bytearray()
    for block in blocks:
        if cut := next(filter(None, (block.rfind(mark) + 1 for mark in marks)), 0):
            yield bytes(waiting) + block[:cut]
            waiting.clear()
        waiting += block[cut:]
        _check_size(len(waiting))
    yield bytes(waiting)


def _check_size(value_bytes: int) -> None:
    if value_bytes > limits.JSON_VALUE_BYTES:
        raise Unreadable(
            f"has a JSON object above the limit of {limits.JSON_VALUE_BYTES // limits.MB} MB. "
            "Save its records as a list, or one to a line."
        )


def _too_deep(line: int) -> Unreadable:
    return Unreadable(
        f"nests JSON deeper than the limit of {limits.JSON_DEPTH} levels at line {line}. "
        "Remove that value, or move the file out of raw/."
    )


def _is_too_deep(level: list[Any]) -> bool:
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
    return any(isinstance(each, dict | list) for each in level)
