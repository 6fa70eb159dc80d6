"""Scales that are given as items: the scoring keys that we ship, and each person's score."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pipeline.errors import InputError
from pipeline.people.panel.codebook import Entry
from pipeline.people.panel.columns import Column, as_number
from pipeline.people.panel.numbers import Span
from pipeline.people.prediction.numbers import written
from pipeline.people.prediction.people import FROM_ITEMS, NUMBER
from pipeline.people.prediction.scales import KEYS, score


def with_keys(
    codebook: Mapping[str, Entry], prefixes: Mapping[str, str], names: Sequence[str]
) -> dict[str, Entry]:
    """With the shipped keys' items, and each scale and experiment in one spelling."""
    entries = dict(codebook)
    for key_name, prefix in prefixes.items():
        key, pattern = (
            KEYS[key_name],
            re.compile(rf"{re.escape(prefix)}[ _.-]?0*(\d+)", re.IGNORECASE),
        )
        found = [(int(match[1]), name) for name in names if (match := pattern.fullmatch(name))]
        for scale, item in ((s, item) for s, items in key.scales.items() for item in items):
            own = [name for number, name in found if number == abs(item)]
            if len(own) != 1:
                raise InputError(
                    f"panel.scoring_keys: item {abs(item)} of {key_name} needs one column such as "
                    f"{prefix}{abs(item)}, and the panel has {' and '.join(own) or 'none'}."
                )
            entry = entries.get(own[0].casefold(), Entry("panel.scoring_keys", key_name, own[0]))
            if not (entry.span or entry.options):
                entry = replace(entry, kind=NUMBER, span=Span(key.low, key.high))
            entries[own[0].casefold()] = replace(entry, scale=scale, is_reversed=item < 0)
    spelled = {name.casefold(): name for name in names}
    return {
        name: replace(
            entry,
            scale=spelled.setdefault(entry.scale.casefold(), entry.scale),
            experiment=spelled.setdefault(entry.experiment.casefold(), entry.experiment),
        )
        for name, entry in entries.items()
    }


def with_scores(columns: Sequence[Column], codebook: Mapping[str, Entry]) -> list[Column]:
    """Adds each scale's score, in place of a column of its name unless that is a known number."""
    scales = _items_by_scale(columns)
    for name, items in scales.items():
        for item in items:
            if (item.low, item.high) != (items[0].low, items[0].high):
                raise InputError(
                    f"{codebook[item.name.casefold()].where}: {item.name} runs from "
                    f"{Span(item.low, item.high)}, but {items[0].name} of the same scale '{name}' "
                    f"from {Span(items[0].low, items[0].high)}. A scale's items need one range."
                )
    given = {c.name for c in columns if c.is_number or c.role == "demographic"}
    scores = {
        name: as_number(
            Column(name, name, (), items[0].group, origin=FROM_ITEMS),
            Span(items[0].low, items[0].high),
            is_whole=False,
        )
        for name, items in scales.items()
        if name not in given
    }
    return [*(scores.pop(column.name, column) for column in columns), *scores.values()]


def scores_of(
    columns: Sequence[Column], answers: Sequence[dict[str, str]]
) -> Iterator[dict[str, str]]:
    """Each response's answers, with its scores."""
    scales = _items_by_scale(columns)
    scored = {c.name: scales[c.name] for c in columns if c.origin == FROM_ITEMS}
    for own in answers:
        found = {}
        for name, items in scored.items():
            values = {item.name: item.value_of(own.get(item.name)) for item in items}
            value = score(items, {item: v for item, v in values.items() if v is not None})
            if value is not None:
                found[name] = written(value)
        yield own | found


def _items_by_scale(columns: Sequence[Column]) -> dict[str, list[Column]]:
    scales = defaultdict(list)
    for column in columns:
        if column.scale:
            scales[column.scale].append(column)
    return scales
