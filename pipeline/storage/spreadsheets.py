"""Keeps text from being taken for a formula when a CSV file is opened in a spreadsheet."""

import re

# Where a spreadsheet would see a formula begin. In many locales a semicolon starts a new cell.
_FORMULA = re.compile(r"(?:\A|(?<=;))(?=[\s\"\x00-\x1f]*[-=+@\uff0b\uff0d\uff1d\uff20])")
# Ids, handles and numbers as text. With no bracket, bar or space they can call nothing.
_HARMLESS = re.compile(r"[-+@][\w.-]*", re.ASCII)


def defused(value: object) -> object:
    if not isinstance(value, str) or _HARMLESS.fullmatch(value):
        return value
    return _FORMULA.sub("'", value)
